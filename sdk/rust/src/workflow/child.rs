use std::marker::PhantomData;
use std::panic::Location;
use std::pin::Pin;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::host::{self, Caller};
use crate::registry::{self, Sort};
use crate::step::Step;
use crate::time::milliseconds;
use crate::{Result, json};

/// Calls a workflow of this module as a child. It panics if `function` is not in
/// [`register!`](crate::register).
#[track_caller]
pub fn child<F, In, Out, Work>(function: F, input: In) -> ChildCall<Out>
where
    F: Fn(In) -> Work + 'static,
    In: Serialize,
    Work: Future<Output = Result<Out>>,
{
    drop(function);
    remote_child(registry::name_of::<F>(Sort::Workflow), input)
}

/// Calls a workflow by its type as a child: one of another module, or of a worker.
#[track_caller]
pub fn remote_child<Out>(workflow_type: &str, input: impl Serialize) -> ChildCall<Out> {
    ChildCall {
        caller: Location::caller(),
        head: json!({"workflow_type": workflow_type}),
        arguments: json::encode_arguments(&input),
        result: PhantomData,
    }
}

/// What to do if a child's workflow ID has been used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum IdPolicy {
    /// Fail. It is the default.
    Fail,
    /// Start if the ID's last run has closed.
    ReuseClosed,
    /// Start if the ID's last run has closed without completing.
    ReuseFailed,
    /// First terminate a run that is open.
    TerminateExisting,
}

/// What becomes of a child that is open when its parent closes or continues as new.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ParentClosePolicy {
    /// It goes on. It is the default.
    Abandon,
    /// It is cancelled.
    RequestCancel,
    /// It is terminated.
    Terminate,
}

/// A call of a child. Awaiting it starts the child, and gives the result of its last run. It is
/// cancelled as an [`ActivityCall`](super::ActivityCall) is.
#[must_use = "the child is not started until this is awaited"]
pub struct ChildCall<Out> {
    caller: Caller,
    head: Value,
    arguments: Result<String>,
    result: PhantomData<fn() -> Out>,
}

impl<Out> ChildCall<Out> {
    fn set(mut self, option: &str, value: impl Serialize) -> Self {
        self.head[option] = json!(value);
        self
    }

    /// Sets the child's workflow ID. The default is made from the run and the step.
    pub fn id(self, workflow_id: &str) -> Self {
        self.set("workflow_id", workflow_id)
    }

    /// Says what to do if that ID has been used.
    pub fn if_id_taken(self, policy: IdPolicy) -> Self {
        self.set("duplicate_policy", policy)
    }

    /// Says what becomes of the child when this run closes.
    pub fn on_parent_close(self, policy: ParentClosePolicy) -> Self {
        self.set("parent_close_policy", policy)
    }

    /// Limits the child's run.
    pub fn run_timeout(self, limit: Duration) -> Self {
        self.set("run_timeout_ms", milliseconds(limit))
    }

    /// Names the task queue of a child that a worker runs.
    pub fn queue(self, name: &str) -> Self {
        self.set("queue", name)
    }

    /// Starts the child, and waits only for that. If it is cancelled or dropped sooner, it cancels
    /// the child, which no one could wait for.
    pub async fn start(self) -> Result<Child<Out>> {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Started {
            workflow_id: String,
            run_id: String,
        }
        let mut step = self.schedule()?;
        let Started { workflow_id, run_id } = json::decode(&step.child_start().await?)?;
        step.stop_on_drop = false;
        Ok(Child { workflow_id, run_id, step, result: PhantomData })
    }

    fn schedule(self) -> Result<Step> {
        Step::start(self.caller, host::child, self.head, self.arguments?.as_bytes())
    }
}

impl<Out: DeserializeOwned + 'static> IntoFuture for ChildCall<Out> {
    type Output = Result<Out>;
    type IntoFuture = Pin<Box<dyn Future<Output = Result<Out>>>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async move { result_of(self.caller, &self.schedule()?).await })
    }
}

/// A child that has started. Dropping it leaves the child running.
pub struct Child<Out> {
    /// The child's workflow ID.
    pub workflow_id: String,
    /// The child's first run.
    pub run_id: String,
    step: Step,
    result: PhantomData<fn() -> Out>,
}

impl<Out: DeserializeOwned> Child<Out> {
    /// Waits for the child's outcome. If the code is cancelled, it cancels the child and still waits.
    #[track_caller]
    pub fn result(&self) -> impl Future<Output = Result<Out>> {
        result_of(Location::caller(), &self.step)
    }

    /// Cancels the child, and does not wait. It does nothing in a query, or if the child has ended.
    #[track_caller]
    pub fn cancel(&self) {
        self.step.stop(Location::caller());
    }
}

async fn result_of<Out: DeserializeOwned>(caller: Caller, step: &Step) -> Result<Out> {
    json::decode(&step.finish(caller).await?).map_err(|e| e.context("the child's result does not fit"))
}
