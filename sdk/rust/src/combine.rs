//! Futures that wait for others, which they always poll from first to last.

use std::collections::BTreeSet;
use std::future::poll_fn;
use std::pin::pin;
use std::sync::{Arc, Mutex};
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
    let mut open: Vec<_> = futures.into_iter().map(|future| Some(Box::pin(future.into_future()))).collect();
    let mut outputs: Vec<_> = open.iter().map(|_| None).collect();
    let mut left = open.len();
    let woken = Arc::new(Mutex::new(Woken { indexes: (0..left).collect(), parent: None }));
    poll_fn(|context| {
        woken.lock().unwrap().parent = Some(context.waker().clone());
        // One pass in order. A future that wakes an earlier one leaves it for the next poll.
        let mut next = 0;
        while let Some(index) = take_from(&woken, next) {
            next = index + 1;
            let waker = Arc::new(Flag { index, woken: woken.clone() }).into();
            if let Some(Poll::Ready(output)) =
                open[index].as_mut().map(|future| future.as_mut().poll(&mut Context::from_waker(&waker)))
            {
                (open[index], outputs[index]) = (None, Some(output));
                left -= 1;
            }
        }
        if left == 0 { Poll::Ready(()) } else { Poll::Pending }
    })
    .await;
    outputs.into_iter().flatten().collect()
}

/// Which of many futures were woken, so that an event does not look at them all.
struct Woken {
    indexes: BTreeSet<usize>,
    parent: Option<Waker>,
}

fn take_from(woken: &Mutex<Woken>, least: usize) -> Option<usize> {
    let indexes = &mut woken.lock().unwrap().indexes;
    let index = *indexes.range(least..).next()?;
    indexes.take(&index)
}

struct Flag {
    index: usize,
    woken: Arc<Mutex<Woken>>,
}

impl Wake for Flag {
    fn wake(self: Arc<Self>) {
        let mut woken = self.woken.lock().unwrap();
        woken.indexes.insert(self.index);
        let parent = woken.parent.clone();
        drop(woken);
        if let Some(parent) = parent {
            parent.wake();
        }
    }
}
