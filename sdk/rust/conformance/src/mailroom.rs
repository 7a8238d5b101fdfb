use std::cell::RefCell;
use std::ops::ControlFlow;
use std::rc::Rc;

use reprise::workflow::{self, Inbox, Message, Outbox};
use reprise::{Error, Result};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Order {
    op: String,
    stream: String,
    target: String,
    value: Value,
}

#[derive(Default)]
struct Mailroom {
    notes: RefCell<Vec<Value>>,
    kept: RefCell<Option<Outbox<Value>>>,
}

pub async fn mailroom(mut orders: Vec<Order>) -> Result<Vec<Value>> {
    let room = Rc::new(Mailroom::default());
    let (queried, updated) = (room.clone(), room.clone());
    workflow::on_query("notes", move |()| Ok(queried.notes.clone()));
    workflow::on_query("probe", |stream: String| probe(&stream));
    workflow::on_update("do", async move |orders| updated.carry_out(orders).await.map(drop));
    workflow::on_validated_update(
        "probe",
        |stream: &String| Err(Error::new("", "probed").with_details(probe(stream)?)),
        async |_| Ok(()),
    );
    while room.carry_out(orders).await?.is_continue() {
        orders = workflow::signal("do").await?;
    }
    Ok(room.notes.borrow().clone())
}

impl Mailroom {
    async fn carry_out(&self, orders: Vec<Order>) -> Result<ControlFlow<()>> {
        let note = |seen| self.notes.borrow_mut().push(seen);
        for Order { op, stream, target, value } in orders {
            let (inbox, outbox) = (Inbox::new(&stream), Outbox::new(&stream));
            match op.as_str() {
                "send" => drop(outbox.to(&target).send(&value)?),
                "publish" => drop(outbox.publish(&value)?),
                "keep" => drop(self.kept.replace(Some(outbox))),
                "send_kept" => drop(self.kept.borrow().as_ref().expect("no outbox is kept").to(&target).send(&value)?),
                "receive" => note(inbox.receive().await?.payload()?),
                "take" => note(payloads(inbox.try_receive(10)?)?),
                "peek" => note(payloads(inbox.peek(10)?)?),
                "count" => note(inbox.pending()?.into()),
                "remote" => note(crate::remote(value).await?),
                "continue" => workflow::continue_as_new(json!([])).await?,
                "return" => return Ok(ControlFlow::Break(())),
                _ => return Err(Error::new("", format!("there is no order {op:?}"))),
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}

fn payloads(messages: Vec<Message<Value>>) -> Result<Value> {
    messages.iter().map(Message::payload).collect()
}

fn probe(stream: &str) -> Result<Value> {
    fn kind<T>(outcome: Result<T>) -> Option<String> {
        outcome.err().map(|error| error.kind)
    }
    let (inbox, outbox) = (Inbox::new(stream), Outbox::new(stream));
    Ok(json!([
        kind(outbox.to("nobody").send(&1)),
        kind(outbox.publish(&1)),
        kind(inbox.try_receive(1)),
        kind(workflow::side_effect(|| 1)),
        payloads(inbox.peek(10)?)?,
        inbox.pending()?,
    ]))
}
