//! The Rust SDK's module for `reprise guest check`. docs/abi.md says what it must do.

mod activities;
mod mailroom;

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use reprise::{Either, Error, Result, join_all, select, shield, workflow};
use serde::Deserialize;
use serde_json::{Value, json};

reprise::register! {
    workflows: [
        echo, typed, retry, parallel, remote, reach, sleep, race, random, sequence, counter, parent,
        notify, cancel, patched, tagged, countdown, crash, mailroom::mailroom,
    ],
    activities: [activities::echo, activities::flaky, activities::reach, activities::stall],
}

async fn wait_for_go() -> Result<String> {
    workflow::signal("go").await
}

fn reported(outcome: Result<impl Into<Value>>) -> Result<Value> {
    Ok(outcome.map_or_else(|e| format!("{}: {}", e.kind, e.message).into(), Into::into))
}

async fn echo(value: Value) -> Result<Value> {
    workflow::activity(activities::echo, value).await
}

async fn echo_number(n: i64) -> Result<i64> {
    Ok(serde_json::from_value(echo(n.into()).await?)?)
}

#[derive(Deserialize)]
struct Counted {
    count: i64,
}

async fn typed(input: Counted) -> Result<i64> {
    Ok(input.count)
}

async fn retry(n: u32) -> Result<Value> {
    let pause = Duration::from_millis(1);
    reported(workflow::activity(activities::flaky, n).max_attempts(3).backoff(pause, pause).await)
}

async fn parallel(width: i64) -> Result<i64> {
    join_all((0..width).map(echo_number)).await.into_iter().sum()
}

async fn remote(value: Value) -> Result<Value> {
    workflow::remote_activity("outside", value).queue("conformance").max_attempts(1).await
}

async fn reach(url: String) -> Result<Value> {
    workflow::activity(activities::reach, url).await
}

async fn sleep(ms: u64) -> Result<u128> {
    let began = reprise::now();
    reprise::sleep(Duration::from_millis(ms)).await?;
    Ok(reprise::now().duration_since(began)?.as_millis())
}

async fn race(ms: u64) -> Result<String> {
    match select(wait_for_go(), reprise::sleep(Duration::from_millis(ms))).await {
        Either::Left(word) => word,
        Either::Right(slept) => slept.map(|()| "timeout".into()),
    }
}

async fn random(_: ()) -> Result<(Value, u64)> {
    let draw = || reprise::random() >> 33;
    let drawn = draw();
    workflow::on_query("drawn", move |()| {
        draw();
        Ok(drawn)
    });
    reprise::log!("drew");
    wait_for_go().await?;
    Ok((echo(drawn.into()).await?, draw()))
}

async fn sequence(n: i64) -> Result<(i64, String, i64)> {
    Ok((echo_number(n).await?, wait_for_go().await?, echo_number(n + 1).await?))
}

async fn counter(_: ()) -> Result<i64> {
    let total = Rc::new(Cell::new(0));
    let (queried, updated) = (total.clone(), total.clone());
    workflow::on_query("total", move |()| Ok(queried.get()));
    workflow::on_validated_update(
        "set",
        |&n| if n < 0 { Err(Error::new("", "negative")) } else { Ok(()) },
        async move |n: i64| Ok(updated.replace(echo_number(n).await?)),
    );
    loop {
        match select(workflow::signal::<i64>("add"), wait_for_go()).await {
            Either::Left(n) => total.set(total.get() + n?),
            Either::Right(word) => return word.map(|_| total.get()),
        }
    }
}

async fn parent(child: Value) -> Result<Value> {
    wait_for_go().await?;
    let id = workflow::info().workflow_id + "/child";
    reported(workflow::remote_child::<Value>(child["type"].as_str().unwrap_or_default(), &child["input"]).id(&id).await)
}

async fn notify(target: String) -> Result<Value> {
    reported(workflow::send_signal(&target, "go", "hello").await.map(|()| "sent"))
}

async fn cancel(_: ()) -> Result<()> {
    let stalled = workflow::activity(activities::stall, ()).await;
    shield(echo(json!("cleaned"))).await?;
    stalled
}

async fn patched(_: ()) -> Result<(bool, String)> {
    Ok((workflow::patched("fix"), workflow::side_effect(|| "effect".to_owned())?))
}

async fn tagged([first, second]: [Value; 2]) -> Result<()> {
    workflow::set_attributes(first)?;
    wait_for_go().await?;
    workflow::set_attributes(second)
}

async fn countdown(n: u32) -> Result<[String; 2]> {
    if n > 0 {
        wait_for_go().await?;
        return workflow::continue_as_new(n - 1).await;
    }
    Ok([workflow::signal("carried").await?, workflow::signal("carried").await?])
}

async fn crash(_: ()) -> Result<()> {
    wait_for_go().await?;
    panic!("on purpose")
}
