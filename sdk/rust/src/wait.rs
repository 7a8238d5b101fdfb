//! The one way in which the SDK's futures wait, and the order in which they wake.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::future::poll_fn;
use std::task::{Poll, Waker};

use crate::host::Caller;
use crate::{Result, scope, time};

/// The deadline of what has none.
pub(crate) const NEVER: i64 = i64::MAX;

/// What a future waits for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Topic {
    Step(i64),
    Signal(String),
    Stream(String),
    Time(i64),
    Condition,
    Updates,
    Cancellation,
}

/// Orders waits by when they began.
type Ticket = u64;

thread_local! {
    static TICKETS: Cell<Ticket> = const { Cell::new(0) };
    static WAITS: RefCell<BTreeMap<(Topic, Ticket), (Waker, Caller)>> = const { RefCell::new(BTreeMap::new()) };
    static TIMERS: RefCell<BTreeMap<(i64, Ticket), Waker>> = const { RefCell::new(BTreeMap::new()) };
    /// Trails the clock while timers fire, so that after a late wake-up the earliest still wins.
    static PASSED: Cell<i64> = const { Cell::new(0) };
}

pub(crate) fn next_ticket() -> Ticket {
    TICKETS.replace(TICKETS.get() + 1)
}

struct Wait {
    topic: Topic,
    ticket: Ticket,
    deadline: i64,
}

impl Wait {
    fn register(&mut self, caller: Caller, waker: &Waker) {
        WAITS.with_borrow_mut(|waits| waits.insert((self.topic.clone(), self.ticket), (waker.clone(), caller)));
        TIMERS.with_borrow_mut(|timers| {
            timers.remove(&(self.deadline, self.ticket));
            let own = if let Topic::Time(deadline) = self.topic { deadline } else { NEVER };
            self.deadline = own.min(scope::current().deadline);
            if self.deadline != NEVER {
                timers.insert((self.deadline, self.ticket), waker.clone());
            }
        });
    }
}

impl Drop for Wait {
    fn drop(&mut self) {
        WAITS.with_borrow_mut(|waits| waits.remove(&(self.topic.clone(), self.ticket)));
        TIMERS.with_borrow_mut(|timers| timers.remove(&(self.deadline, self.ticket)));
    }
}

/// Waits until `ready` has a value, or fails once the scope is cancelled.
pub(crate) async fn until<T>(caller: Caller, topic: Topic, mut ready: impl FnMut() -> Option<T>) -> Result<T> {
    let mut wait = Wait { topic, ticket: next_ticket(), deadline: NEVER };
    poll_fn(|context| {
        if let Some(value) = ready() {
            return Poll::Ready(Ok(value));
        }
        scope::check()?;
        wait.register(caller, context.waker());
        Poll::Pending
    })
    .await
}

pub(crate) fn wake(topic: Topic) {
    WAITS.with_borrow(|waits| {
        waits.range((topic.clone(), 0)..=(topic, Ticket::MAX)).for_each(|(_, (waker, _))| waker.wake_by_ref())
    });
}

pub(crate) fn wake_all() {
    oldest_first().into_values().for_each(|(_, waker, _)| waker.wake());
}

fn oldest_first() -> BTreeMap<Ticket, (Topic, Waker, Caller)> {
    WAITS.with_borrow(|waits| {
        waits
            .iter()
            .map(|((topic, ticket), (waker, caller))| (*ticket, (topic.clone(), waker.clone(), *caller)))
            .collect()
    })
}

/// Says where the code is waiting, a line for each wait.
pub(crate) fn describe() -> String {
    let lines = oldest_first().into_values().map(|(topic, _, caller)| match topic {
        Topic::Step(step) => format!("{caller} waits for step {step}\n"),
        Topic::Signal(name) => format!("{caller} waits for the signal {name:?}\n"),
        Topic::Stream(name) => format!("{caller} waits for a message on {name:?}\n"),
        Topic::Time(_) => format!("{caller} sleeps\n"),
        Topic::Condition => format!("{caller} waits for a condition\n"),
        Topic::Updates => format!("{caller} waits for updates to finish\n"),
        Topic::Cancellation => format!("{caller} waits to be cancelled\n"),
    });
    lines.collect()
}

pub(crate) fn has_passed(deadline: i64) -> bool {
    deadline <= PASSED.get()
}

pub(crate) fn next_deadline() -> Option<i64> {
    TIMERS.with_borrow(|timers| timers.keys().next().map(|&(deadline, _)| deadline))
}

/// Fires the timers of the earliest deadline if that has come, and reports whether it has.
pub(crate) fn fire_timers() -> bool {
    let (now, next) = (time::now_ns(), next_deadline().unwrap_or(NEVER));
    PASSED.set(now.min(next));
    TIMERS.with_borrow_mut(|timers| {
        while let Some(timer) = timers.first_entry().filter(|timer| has_passed(timer.key().0)) {
            timer.remove().wake();
        }
    });
    next <= now
}
