//! Tasks, which run in the order in which they became ready, each until it waits.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, VecDeque};
use std::panic::Location;
use std::pin::Pin;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::task::{Context, Poll, Wake, Waker};

use crate::host::Caller;
use crate::scope::{self, Scope};
use crate::workflow::backlog;
use crate::{Result, run, wait};

pub(crate) type Boxed<T> = Pin<Box<dyn Future<Output = T>>>;

thread_local! {
    static TASKS: RefCell<BTreeMap<u64, Boxed<()>>> = const { RefCell::new(BTreeMap::new()) };
    static READY: RefCell<VecDeque<Arc<TaskWaker>>> = const { RefCell::new(VecDeque::new()) };
}

struct TaskWaker {
    task: u64,
    queued: AtomicBool,
}

impl Wake for TaskWaker {
    fn wake(self: Arc<Self>) {
        if !self.queued.swap(true, Relaxed) {
            READY.with_borrow_mut(|ready| ready.push_back(self));
        }
    }
}

/// Gives the output of a future from [`spawn`]. Dropping it leaves that running.
pub struct Task<T>(Rc<Handover<T>>);

struct Handover<T> {
    output: Cell<Option<T>>,
    waiter: Cell<Option<Waker>>,
    /// What to say if the output is never taken.
    warning: Cell<Option<String>>,
}

impl<T> Drop for Handover<T> {
    fn drop(&mut self) {
        if let Some(warning) = self.output.take().and(self.warning.take()) {
            backlog::warn(warning);
        }
    }
}

/// Only a `Result<()>` can be told from other outputs. It is what a task that nothing awaits returns.
fn warning_for(caller: Caller, output: &dyn Any) -> Option<String> {
    let error = output.downcast_ref::<Result<()>>()?.as_ref().err().filter(|error| error.kind != "cancelled")?;
    Some(format!("the task spawned at {caller} failed, and nothing awaits it: {error}"))
}

impl<T> Future for Task<T> {
    type Output = T;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<T> {
        self.0.waiter.set(Some(context.waker().clone()));
        self.0.output.take().map_or(Poll::Pending, Poll::Ready)
    }
}

/// Runs `future` beside its caller, from when that next waits until the run or the attempt ends.
/// It keeps the [`shield`](crate::shield) or [`timeout`](crate::timeout) that it was spawned in,
/// and no other reaches it.
///
/// If it ends with the error of a `Result<()>` that nothing awaits, that is logged, and
/// `reprise describe` shows it.
#[track_caller]
pub fn spawn<F: IntoFuture + 'static>(future: F) -> Task<F::Output> {
    let caller = Location::caller();
    let handover = Rc::new(Handover { output: Cell::new(None), waiter: Cell::new(None), warning: Cell::new(None) });
    let task = Task(handover.clone());
    let inherited = Scope { in_update: false, ..scope::current() };
    start(Box::pin(async move {
        let output = scope::within(|_| inherited, future).await;
        handover.warning.set(warning_for(caller, &output));
        handover.output.set(Some(output));
        if let Some(waiter) = handover.waiter.take() {
            waiter.wake();
        }
    }));
    task
}

pub(crate) fn start(future: Boxed<()>) {
    let task = wait::next_ticket();
    TASKS.with_borrow_mut(|tasks| tasks.insert(task, future));
    Arc::new(TaskWaker { task, queued: AtomicBool::new(false) }).wake();
}

pub(crate) fn run_until_idle() {
    while let Some(waker) = READY.with_borrow_mut(VecDeque::pop_front).filter(|_| !run::has_ended()) {
        let task = waker.task;
        waker.queued.store(false, Relaxed);
        let Some(mut future) = TASKS.with_borrow_mut(|tasks| tasks.remove(&task)) else {
            continue;
        };
        if future.as_mut().poll(&mut Context::from_waker(&waker.into())).is_pending() {
            TASKS.with_borrow_mut(|tasks| tasks.insert(task, future));
        }
    }
}

pub(crate) fn drop_tasks() {
    // One at a time, since a destructor may spawn.
    while let Some(task) = TASKS.with_borrow_mut(BTreeMap::pop_first) {
        drop(task);
    }
    READY.take();
}
