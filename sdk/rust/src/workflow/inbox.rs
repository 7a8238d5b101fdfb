use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::marker::PhantomData;
use std::panic::Location;

use serde_json::json;

use super::{Message, continuation};
use crate::host::{self, Caller, Function};
use crate::wait::{self, Topic};
use crate::{Result, event, json, scope, time};

// What `receive` takes in one event. The rest of the host's limits is left for what the workflow
// does with each message.
const RECEIVES_PER_EVENT: usize = 1000;
const BYTES_PER_EVENT: usize = 16 << 20;

#[derive(Default)]
struct Stream {
    known_empty: bool,
    receivers: BTreeSet<u64>,
}

#[derive(Clone, Copy, Default)]
struct Intake {
    event: u64,
    receives: usize,
    bytes: usize,
}

thread_local! {
    static STREAMS: RefCell<BTreeMap<String, Stream>> = const { RefCell::new(BTreeMap::new()) };
    static INTAKE: Cell<Intake> = Cell::default();
}

/// The receiving end of a stream. It is only a name, so it may be kept anywhere. Messages belong to
/// the workflow ID, so those that one run leaves are there for the next.
///
/// Each look at it takes a step, even if it finds nothing, so wait with `receive` and do not poll.
pub struct Inbox<T> {
    stream: String,
    payload_type: PhantomData<fn() -> T>,
}

impl<T> Inbox<T> {
    /// Names the stream.
    pub fn new(stream: &str) -> Self {
        Self { stream: stream.to_owned(), payload_type: PhantomData }
    }

    /// Consumes the next message, and waits if there is none. If it is cancelled or dropped, it
    /// consumes nothing. Those that wait on one stream are served in order.
    ///
    /// A loop may drain any backlog: after about 1,000 receives or 16 MiB in one event, it sleeps
    /// for a microsecond, to stay within the host's limits.
    #[track_caller]
    pub fn receive(&self) -> impl Future<Output = Result<Message<T>>> {
        let caller = Location::caller();
        async move {
            let place = PlaceInLine::take(&self.stream);
            loop {
                wait::until(caller, Topic::Stream(self.stream.clone()), || place.may_look().then_some(())).await?;
                scope::check()?;
                let intake = intake();
                if intake.receives >= RECEIVES_PER_EVENT || intake.bytes >= BYTES_PER_EVENT {
                    time::sleep_from(caller, time::NEXT_EVENT).await?;
                } else if let Some(message) = self.list(caller, host::receive, 1)?.pop() {
                    return Ok(message);
                }
            }
        }
    }

    /// Consumes up to `limit` pending messages, and fewer once they pass 8 MiB. It never waits.
    #[track_caller]
    pub fn try_receive(&self, limit: usize) -> Result<Vec<Message<T>>> {
        self.list(Location::caller(), host::receive, limit)
    }

    /// As `try_receive`, but it consumes nothing, and works in a query too.
    #[track_caller]
    pub fn peek(&self, limit: usize) -> Result<Vec<Message<T>>> {
        self.list(Location::caller(), host::peek, limit)
    }

    /// Counts the messages that wait. It works in a query too.
    #[track_caller]
    pub fn pending(&self) -> Result<usize> {
        let count = json::decode(&host::call(host::count, json!({"stream": self.stream}), "")?)?;
        note(&self.stream, count > 0);
        Ok(count)
    }

    fn list(&self, caller: Caller, function: Function, limit: usize) -> Result<Vec<Message<T>>> {
        let reply = host::call_from(caller, function, json!({"stream": self.stream, "limit": limit}), b"")?;
        let messages: Vec<_> = json::decode(&reply)?;
        let before = intake();
        INTAKE.set(Intake { receives: before.receives + 1, bytes: before.bytes + reply.len(), ..before });
        note(&self.stream, !messages.is_empty());
        Ok(messages)
    }
}

fn intake() -> Intake {
    let (intake, event) = (INTAKE.get(), event::count());
    if intake.event == event { intake } else { Intake { event, ..Intake::default() } }
}

fn with_stream<T>(name: &str, act: impl FnOnce(&mut Stream) -> T) -> T {
    STREAMS.with_borrow_mut(|streams| act(streams.entry(name.to_owned()).or_default()))
}

/// Follows the host, which announces a message only if the last look found none.
pub(crate) fn note(name: &str, has_messages: bool) {
    let was_empty = with_stream(name, |stream| std::mem::replace(&mut stream.known_empty, !has_messages));
    if was_empty && has_messages {
        wait::wake(Topic::Stream(name.to_owned()));
    }
}

struct PlaceInLine<'a> {
    stream: &'a str,
    ticket: u64,
}

impl<'a> PlaceInLine<'a> {
    fn take(name: &'a str) -> Self {
        let ticket = wait::next_ticket();
        with_stream(name, |stream| stream.receivers.insert(ticket));
        Self { stream: name, ticket }
    }

    fn may_look(&self) -> bool {
        !continuation::is_paused()
            && with_stream(self.stream, |stream| !stream.known_empty && stream.receivers.first() == Some(&self.ticket))
    }
}

impl Drop for PlaceInLine<'_> {
    fn drop(&mut self) {
        with_stream(self.stream, |stream| stream.receivers.remove(&self.ticket));
        wait::wake(Topic::Stream(self.stream.to_owned()));
    }
}
