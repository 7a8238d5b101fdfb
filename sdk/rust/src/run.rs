//! The beginning and the end of the run, or of the attempt, that the instance serves.

use std::cell::Cell;

use serde_json::Value;

use crate::host::{self, Caller};
use crate::registry::{self, Sort};
use crate::{Error, Result, event, executor, scope};

thread_local! {
    static SERVING: Cell<Option<Sort>> = const { Cell::new(None) };
    static FIRST_EVENT: Cell<u64> = const { Cell::new(0) };
    static ENDED: Cell<bool> = const { Cell::new(false) };
}

pub(crate) fn begin(sort: Sort, name: &str, arguments: &[u8]) {
    SERVING.set(Some(sort));
    FIRST_EVENT.set(event::count());
    ENDED.set(false);
    scope::forget_cancellation();
    let begun = registry::find(sort, name).and_then(|entry| {
        let work = (entry.begin)(arguments)
            .map_err(|e| e.context(format_args!("the input does not fit {} {name:?}", sort.word())))?;
        Ok((entry.registered_at, work))
    });
    match begun {
        Ok((caller, work)) => executor::start(Box::pin(async move { finish(caller, work.await) })),
        Err(refusal) => host::tell(host::refuse, refusal.to_host(), ""),
    }
}

fn finish(caller: Caller, outcome: Result<String>) {
    end();
    if !in_workflow() {
        // The instance may serve another attempt.
        executor::drop_tasks();
    }
    let complete = |result: String| {
        host::call_from(caller, host::complete, Value::Null, result.as_bytes()).map_err(Error::non_retryable)
    };
    if let Err(mut failure) = outcome.and_then(complete) {
        if !in_workflow() {
            failure.step = 0;
        }
        // If the host does not take the failure, there is no one else to tell.
        let _ = host::call_from(caller, host::fail, failure.to_host(), b"");
    }
}

/// Stops all tasks where they are. Their state stays for queries.
pub(crate) fn end() {
    ENDED.set(true);
}

pub(crate) fn has_ended() -> bool {
    ENDED.get()
}

pub(crate) fn has_waited() -> bool {
    FIRST_EVENT.get() != event::count()
}

pub(crate) fn in_workflow() -> bool {
    SERVING.get() == Some(Sort::Workflow)
}

/// Guards the calls that the host would not turn down itself.
#[track_caller]
pub(crate) fn assert_in(sort: Sort) {
    assert!(SERVING.get() == Some(sort), "this call works only in the code of a running {}", sort.word());
}
