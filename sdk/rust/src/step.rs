//! Work that the host does, and whose outcome comes as a later event.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fmt::Display;

use serde_json::json;

use crate::host::{self, Caller, Function};
use crate::wait::{self, Topic};
use crate::{Error, Result, json, run, scope};

#[derive(Default)]
struct Progress {
    child_start: Option<Vec<u8>>,
    outcome: Option<Result<Vec<u8>>>,
}

thread_local! {
    /// Has an entry for as long as its [`Step`] lives.
    static STEPS: RefCell<BTreeMap<i64, Progress>> = const { RefCell::new(BTreeMap::new()) };
}

pub(crate) struct Step {
    pub number: i64,
    pub stop_on_drop: bool,
    caller: Caller,
    stopping: Cell<bool>,
}

impl Step {
    /// Gives a command whose reply is a step, unless the scope is cancelled.
    pub fn start(caller: Caller, function: Function, head: impl Display, body: &[u8]) -> Result<Self> {
        scope::check()?;
        let number = json::decode(&host::call_from(caller, function, head, body)?)?;
        STEPS.with_borrow_mut(|steps| steps.insert(number, Progress::default()));
        Ok(Self { number, stop_on_drop: run::in_workflow(), caller, stopping: Cell::new(false) })
    }

    fn look<T>(&self, at: impl FnOnce(&Progress) -> Option<T>) -> Option<T> {
        STEPS.with_borrow(|steps| steps.get(&self.number).and_then(at))
    }

    /// Asks the host, once, to cancel the step if it is open.
    pub fn stop(&self, caller: Caller) {
        let is_open = self.look(|step| step.outcome.is_none().then_some(())).is_some();
        if is_open && !run::has_ended() && !self.stopping.replace(true) {
            // The outcome comes whether or not the host can stop the step.
            let _ = host::call_from(caller, host::cancel_step, json!({"step": self.number}), b"");
        }
    }

    /// Waits for the outcome, or with the outer error until the scope is cancelled.
    pub async fn wait(&self, caller: Caller) -> Result<Result<Vec<u8>>> {
        wait::until(caller, Topic::Step(self.number), || self.look(|step| step.outcome.clone())).await
    }

    /// Waits for the outcome, and passes a cancellation on to the step.
    pub async fn finish(&self, caller: Caller) -> Result<Vec<u8>> {
        let reason = match self.wait(caller).await {
            Ok(outcome) => return outcome,
            Err(reason) => reason,
        };
        self.stop(caller);
        scope::shield(self.wait(caller)).await?.map_err(|error| match (&*error.kind, &*reason.kind) {
            // The host does not know of the time limit, and its error would make the run look cancelled.
            ("cancelled", "timeout") => Error { step: self.number, ..reason },
            _ => error,
        })
    }

    /// Waits for what the host says when a child starts, or for why it cannot.
    pub async fn child_start(&self) -> Result<Vec<u8>> {
        let started = || self.look(|step| step.child_start.clone().map(Ok).or_else(|| step.outcome.clone()));
        wait::until(self.caller, Topic::Step(self.number), started).await?
    }
}

impl Drop for Step {
    fn drop(&mut self) {
        if self.stop_on_drop {
            self.stop(self.caller);
        }
        STEPS.with_borrow_mut(|steps| steps.remove(&self.number));
    }
}

pub(crate) fn settle(number: i64, outcome: Result<Vec<u8>>) {
    advance(number, |step| step.outcome = Some(outcome.map_err(|error| Error { step: number, ..error })));
}

pub(crate) fn note_child_start(number: i64, body: Vec<u8>) {
    advance(number, |step| step.child_start = Some(body));
}

fn advance(number: i64, change: impl FnOnce(&mut Progress)) {
    STEPS.with_borrow_mut(|steps| steps.get_mut(&number).map(change));
    wait::wake(Topic::Step(number));
}
