//! Futures that wait for others, which they always poll from first to last.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::task::{Context, Poll, Wake, Waker};

/// Which of the futures given to [`select`] finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Either<L, R> {
    /// The first.
    Left(L),
    /// The second.
    Right(R),
}

/// Waits for one of two futures, and drops the other. If both are ready, `left` wins. To keep a
/// future for another round, [`pin!`] it and pass `&mut` to it.
pub async fn select<L: IntoFuture, R: IntoFuture>(left: L, right: R) -> Either<L::Output, R::Output> {
    let (mut left, mut right) = (pin!(left.into_future()), pin!(right.into_future()));
    poll_fn(|context| match left.as_mut().poll(context) {
        Poll::Ready(output) => Poll::Ready(Either::Left(output)),
        Poll::Pending => right.as_mut().poll(context).map(Either::Right),
    })
    .await
}

/// Waits for both futures, even if one fails.
pub async fn join<L: IntoFuture, R: IntoFuture>(left: L, right: R) -> (L::Output, R::Output) {
    let (mut left, mut right) = (pin!(left.into_future()), pin!(right.into_future()));
    match select(&mut left, &mut right).await {
        Either::Left(first) => (first, right.await),
        Either::Right(second) => (left.await, second),
    }
}

/// Waits for all the futures, even if some fail, and gives their outputs in their order.
pub async fn join_all<F: IntoFuture>(futures: impl IntoIterator<Item = F>) -> Vec<F::Output> {
    let mut open: Vec<_> = futures
        .into_iter()
        .enumerate()
        .map(|(i, future)| (i, Box::pin(future.into_future()), None::<Arc<Flag>>))
        .collect();
    let mut outputs: Vec<_> = open.iter().map(|_| None).collect();
    poll_fn(|context| {
        open.retain_mut(|(i, future, flag)| {
            if flag.as_ref().is_some_and(|flag| !flag.woken.load(Relaxed) && flag.parent.will_wake(context.waker())) {
                return true;
            }
            let flag = flag.insert(Arc::new(Flag { woken: AtomicBool::new(false), parent: context.waker().clone() }));
            if let Poll::Ready(output) = future.as_mut().poll(&mut Context::from_waker(&flag.clone().into())) {
                outputs[*i] = Some(output);
            }
            outputs[*i].is_none()
        });
        if open.is_empty() { Poll::Ready(()) } else { Poll::Pending }
    })
    .await;
    outputs.into_iter().flatten().collect()
}

/// Notes which of many futures was woken, so that an event does not poll them all.
struct Flag {
    woken: AtomicBool,
    parent: Waker,
}

impl Wake for Flag {
    fn wake(self: Arc<Self>) {
        self.woken.store(true, Relaxed);
        self.parent.wake_by_ref();
    }
}
