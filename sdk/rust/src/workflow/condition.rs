use std::cell::Cell;
use std::panic::Location;

use crate::wait::{self, Topic};
use crate::{Result, executor, scope};

thread_local! {
    static ONE_WAS_MET: Cell<bool> = const { Cell::new(false) };
}

/// Waits until `condition` is true, and fails if it is cancelled. The condition is called at once,
/// and again whenever all tasks are waiting. It must only look. Time alone does not have it called.
#[track_caller]
pub fn wait_until(mut condition: impl FnMut() -> bool) -> impl Future<Output = Result<()>> {
    let caller = Location::caller();
    async move {
        scope::check()?;
        if !condition() {
            wait::until(caller, Topic::Condition, || condition().then(|| ONE_WAS_MET.set(true))).await?;
        }
        Ok(())
    }
}

/// Has the conditions looked at until none is met, since the code after one may meet another.
pub(crate) fn settle() {
    loop {
        ONE_WAS_MET.set(false);
        wait::wake(Topic::Condition);
        executor::run_until_idle();
        if !ONE_WAS_MET.get() {
            return;
        }
    }
}
