use std::marker::PhantomData;
use std::panic::Location;
use std::pin::Pin;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::host::{self, Caller};
use crate::registry::{self, Sort};
use crate::step::Step;
use crate::time::milliseconds;
use crate::{Result, json};

/// Calls an activity of this module. It panics if `function` is not in [`register!`](crate::register).
#[track_caller]
pub fn activity<F, In, Out, Work>(function: F, input: In) -> ActivityCall<Out>
where
    F: Fn(In) -> Work + 'static,
    In: Serialize,
    Work: Future<Output = Result<Out>>,
{
    drop(function);
    ActivityCall::new(json!({"name": registry::name_of::<F>(Sort::Activity)}), json::encode_arguments(&input))
}

/// Calls an activity that a worker runs.
#[track_caller]
pub fn remote_activity<Out>(name: &str, input: impl Serialize) -> ActivityCall<Out> {
    ActivityCall::new(json!({"name": name, "remote": true}), json::encode_arguments(&input))
}

/// A call of an activity. Awaiting it schedules the activity, and gives its result.
///
/// If the code is cancelled already, it schedules nothing. If that comes later, it asks the
/// activity to stop and waits for the real outcome, which may be a success. If it is dropped, it
/// asks the same and does not wait.
#[must_use = "the activity is not scheduled until this is awaited"]
pub struct ActivityCall<Out> {
    caller: Caller,
    head: Value,
    arguments: Result<String>,
    result: PhantomData<fn() -> Out>,
}

impl<Out> ActivityCall<Out> {
    #[track_caller]
    fn new(head: Value, arguments: Result<String>) -> Self {
        Self { caller: Location::caller(), head, arguments, result: PhantomData }
    }

    fn set(mut self, option: &str, value: impl Into<Value>) -> Self {
        self.head[option] = value.into();
        self
    }

    /// Limits the attempts. The default, which 0 keeps, is 10.
    pub fn max_attempts(self, attempts: u32) -> Self {
        self.set("max_attempts", attempts)
    }

    /// Lifts the limit on attempts.
    pub fn unlimited_attempts(self) -> Self {
        self.set("max_attempts", -1)
    }

    /// Sets the wait between attempts, which doubles. The default is from 1 s to 1 min.
    pub fn backoff(self, first: Duration, longest: Duration) -> Self {
        self.set("first_backoff_ms", milliseconds(first)).set("longest_backoff_ms", milliseconds(longest))
    }

    /// Limits each attempt. The default is 5 min.
    pub fn attempt_timeout(self, limit: Duration) -> Self {
        self.set("attempt_timeout_ms", milliseconds(limit))
    }

    /// Limits all attempts and the waits between them.
    pub fn total_timeout(self, limit: Duration) -> Self {
        self.set("total_timeout_ms", milliseconds(limit))
    }

    /// Limits the time without a heartbeat.
    pub fn heartbeat_timeout(self, limit: Duration) -> Self {
        self.set("heartbeat_timeout_ms", milliseconds(limit))
    }

    /// Sets the kinds of error that stop the retries.
    pub fn non_retryable(self, kinds: &[&str]) -> Self {
        self.set("non_retryable_types", kinds)
    }

    /// Names the task queue of a remote activity.
    pub fn queue(self, name: &str) -> Self {
        self.set("queue", name)
    }
}

impl<Out: DeserializeOwned + 'static> IntoFuture for ActivityCall<Out> {
    type Output = Result<Out>;
    type IntoFuture = Pin<Box<dyn Future<Output = Result<Out>>>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async move {
            let name = self.head["name"].clone();
            let step = Step::start(self.caller, host::activity, self.head, self.arguments?.as_bytes())?;
            json::decode(&step.finish(self.caller).await?)
                .map_err(|e| e.context(format_args!("the result of activity {name} does not fit")))
        })
    }
}
