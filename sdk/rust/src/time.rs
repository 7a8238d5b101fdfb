use std::panic::Location;
use std::time::{Duration, SystemTime};

use crate::host::{self, Caller};
use crate::wait::{self, Topic};
use crate::{Result, scope};

/// The shortest sleep that the host records. It ends the event in hand.
pub(crate) const NEXT_EVENT: Duration = Duration::from_micros(1);

/// Reads the clock. In a workflow it is the time of the event in hand, and stands still while the
/// code runs.
pub fn now() -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_nanos(now_ns().unsigned_abs())
}

/// Waits for `duration`, from when it is first awaited. In a workflow that survives restarts. It
/// fails if it is cancelled.
#[track_caller]
pub fn sleep(duration: Duration) -> impl Future<Output = Result<()>> {
    sleep_from(Location::caller(), duration)
}

pub(crate) async fn sleep_from(caller: Caller, duration: Duration) -> Result<()> {
    scope::check()?;
    if duration.is_zero() {
        return Ok(());
    }
    let deadline = deadline_after(duration);
    wait::until(caller, Topic::Time(deadline), || wait::has_passed(deadline).then_some(())).await
}

pub(crate) fn now_ns() -> i64 {
    // SAFETY: it touches no memory.
    unsafe { host::now() }
}

pub(crate) fn deadline_after(duration: Duration) -> i64 {
    now_ns().saturating_add(duration.as_nanos().try_into().unwrap_or(wait::NEVER))
}

/// Rounds up, since to the host 0 means its default.
pub(crate) fn milliseconds(duration: Duration) -> i64 {
    const LONGEST: i64 = i64::MAX / 1_000_000;
    duration.as_nanos().div_ceil(1_000_000).try_into().unwrap_or(LONGEST).min(LONGEST)
}
