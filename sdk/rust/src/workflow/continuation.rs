use std::cell::Cell;
use std::panic::Location;

use serde::Serialize;

use super::{backlog, update};
use crate::wait::{self, Topic};
use crate::{Error, Result, host, json, run, scope, time};

thread_local! {
    static CALLS_UNDER_WAY: Cell<usize> = const { Cell::new(0) };
}

/// Ends the run, and starts one with the same workflow ID, this input and an empty history. That
/// gets the pending messages and the unread signals. It returns only if it fails.
///
/// Update handlers that are running finish first, and `input` is encoded after that: pass a
/// `&RefCell` for the next run to see what they changed. So a handler cannot call it. A run that
/// has not waited at all first sleeps for a microsecond, which can be cancelled.
#[track_caller]
pub fn continue_as_new<T>(input: impl Serialize) -> impl Future<Output = Result<T>> {
    let caller = Location::caller();
    async move {
        if scope::current().in_update {
            return Err(Error::new("wrong_context", "an update's handler cannot continue as new").non_retryable());
        }
        let _pause = Pause::begin();
        if !run::has_waited() {
            // The host blocks a chain of runs that never waits.
            time::sleep_from(caller, time::NEXT_EVENT).await?;
        }
        scope::shield(wait::until(caller, Topic::Updates, || update::all_finished().then_some(()))).await?;
        host::call_from(caller, host::continue_as_new, backlog::unread()?, json::encode_arguments(&input)?.as_bytes())?;
        run::end();
        std::future::pending().await
    }
}

/// Whether signals and messages are being left for the next run. They are not while an update runs,
/// which may depend on them.
pub(super) fn is_paused() -> bool {
    CALLS_UNDER_WAY.get() > 0 && update::all_finished()
}

struct Pause;

impl Pause {
    fn begin() -> Self {
        CALLS_UNDER_WAY.set(CALLS_UNDER_WAY.get() + 1);
        Self
    }
}

impl Drop for Pause {
    fn drop(&mut self) {
        CALLS_UNDER_WAY.set(CALLS_UNDER_WAY.get() - 1);
        wait::wake_all();
    }
}
