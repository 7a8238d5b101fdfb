//! Cancellation, and the wrappers that change what it reaches.

use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::panic::Location;
use std::pin::pin;
use std::time::Duration;

use crate::wait::{self, NEVER, Topic};
use crate::{Error, Result, time};

/// What holds for the future that is being polled.
#[derive(Clone, Copy)]
pub(crate) struct Scope {
    pub shielded: bool,
    pub deadline: i64,
    pub in_update: bool,
}

pub(crate) const ROOT: Scope = Scope { shielded: false, deadline: NEVER, in_update: false };

thread_local! {
    static CURRENT: Cell<Scope> = const { Cell::new(ROOT) };
    /// Why the run or the attempt was cancelled.
    static REASON: RefCell<Option<Error>> = const { RefCell::new(None) };
}

/// Runs `future` out of reach of cancellation and of any [`timeout`] around it. It is for clean-up.
pub async fn shield<F: IntoFuture>(future: F) -> F::Output {
    within(|outer| Scope { shielded: true, deadline: NEVER, ..outer }, future).await
}

/// Runs `future`, and cancels it after `limit`. Its waits then fail with the kind `timeout`, and it
/// goes on to its end, so it can clean up. An activity or a child is asked to stop, and gives its
/// real outcome. To drop a future when the time is up, [`select`](crate::select) it with a sleep.
pub async fn timeout<F: IntoFuture>(limit: Duration, future: F) -> F::Output {
    let deadline = time::deadline_after(limit);
    within(|outer| Scope { deadline: deadline.min(outer.deadline), ..outer }, future).await
}

/// Whether the run or the attempt was cancelled, or a [`timeout`] is up. A [`shield`] hides both.
pub fn is_cancelled() -> bool {
    check().is_err()
}

/// Waits until [`is_cancelled`], and gives the error that says why.
#[track_caller]
pub fn cancelled() -> impl Future<Output = Error> {
    let wait = wait::until(Location::caller(), Topic::Cancellation, || None::<std::convert::Infallible>);
    async {
        let Err(reason) = wait.await;
        reason
    }
}

pub(crate) async fn within<F: IntoFuture>(narrow: impl Fn(Scope) -> Scope, future: F) -> F::Output {
    let mut future = pin!(future.into_future());
    poll_fn(|context| {
        let outer = CURRENT.replace(narrow(current()));
        let polled = future.as_mut().poll(context);
        CURRENT.set(outer);
        polled
    })
    .await
}

pub(crate) fn current() -> Scope {
    CURRENT.get()
}

/// Fails if the current scope is cancelled.
pub(crate) fn check() -> Result<()> {
    let scope = current();
    match REASON.with_borrow(Clone::clone) {
        Some(reason) if !scope.shielded => Err(reason),
        _ if wait::has_passed(scope.deadline) => Err(Error::new("timeout", "the time limit has passed")),
        _ => Ok(()),
    }
}

pub(crate) fn cancel(body: &[u8]) {
    let sent = Error::from_host(body);
    let kind = if sent.kind == "timeout" { "timeout" } else { "cancelled" };
    REASON.set(Some(Error::new(kind, if sent.message.is_empty() { kind } else { &sent.message })));
    wait::wake_all();
}

pub(crate) fn forget_cancellation() {
    REASON.set(None);
}
