//! The workloads of the Go guest, in Rust.

use std::cell::Cell;
use std::rc::Rc;
use std::time::{Duration, UNIX_EPOCH};

use reprise::activity::{self, http::Request};
use reprise::workflow::{self, Inbox, Outbox};
use reprise::{Result, join_all, sleep};

reprise::register! {
    workflows: [w1 as "W1", w2 as "W2", chain, fan_out as "fan-out", talk, nap],
    activities: [step, call],
}

const INPUT_BYTES: usize = 100;

async fn step(text: String) -> Result<String> {
    Ok(text + "+")
}

async fn w1(mut text: String) -> Result<String> {
    for _ in 0..3 {
        text = workflow::activity(step, text).await?;
    }
    Ok(text)
}

async fn call(text: String) -> Result<String> {
    let request = Request::new("POST", &activity::env("STUB").unwrap_or_default());
    request.header("Content-Type", "text/plain").body(text).send().await?.text().await
}

async fn w2(mut text: String) -> Result<String> {
    for _ in 0..3 {
        text = workflow::activity(call, text).await?;
    }
    Ok(text)
}

async fn marks_of_a_step() -> Result<usize> {
    Ok(workflow::activity(step, "0".repeat(INPUT_BYTES)).await?.len() - INPUT_BYTES)
}

async fn chain(n: usize) -> Result<usize> {
    let mut marks = 0;
    for _ in 0..n {
        marks += marks_of_a_step().await?;
    }
    Ok(marks)
}

async fn fan_out(n: usize) -> Result<usize> {
    join_all((0..n).map(|_| marks_of_a_step())).await.into_iter().sum()
}

async fn talk(_: ()) -> Result<()> {
    let last = Rc::new(Cell::new(0));
    let (queried, updated) = (last.clone(), last.clone());
    workflow::on_query("last", move |()| Ok(queried.get()));
    workflow::on_update("tell", async move |n: i64| {
        updated.set(n);
        Ok(n)
    });
    loop {
        last.set(Inbox::new("in").receive().await?.payload()?);
        Outbox::new("out").publish(&last.get())?;
    }
}

async fn nap(until_micros: u64) -> Result<()> {
    let until = UNIX_EPOCH + Duration::from_micros(until_micros);
    sleep(until.duration_since(reprise::now()).unwrap_or_default()).await
}
