use serde::Deserialize;
use serde_json::Value;

use crate::registry::Sort;
use crate::{host, json, run};

/// What the host knows of the run.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct Info {
    /// The run's namespace.
    pub namespace: String,
    /// The ID that all runs of the workflow share.
    pub workflow_id: String,
    /// This run's ID.
    pub run_id: String,
    /// The name under which the workflow is registered.
    pub workflow_type: String,
    /// The length of the history so far.
    pub history_events: u64,
    /// Whether it is time to [`continue_as_new`](super::continue_as_new).
    pub history_near_limit: bool,
}

/// Describes the run. It works in a query too.
#[track_caller]
pub fn info() -> Info {
    run::assert_in(Sort::Workflow);
    host::call(host::info, Value::Null, "")
        .and_then(|reply| json::decode(&reply))
        .expect("the host did not describe the run")
}
