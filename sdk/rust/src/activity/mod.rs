//! What an activity can do. It runs at least once, so make it safe to repeat. It has a real clock
//! and real randomness, and a panic fails its attempt.

pub mod http;

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::registry::Sort;
use crate::{Result, host, json, run};

/// What the host knows of the attempt.
#[derive(Clone, Debug, Deserialize)]
pub struct Info {
    /// The ID of the workflow that called the activity.
    pub workflow_id: String,
    /// The ID of its run.
    pub run_id: String,
    /// The same on every attempt. Pass it on as an idempotency key.
    pub key: String,
    /// Counts from 1.
    pub attempt: u32,
    #[serde(default)]
    env: BTreeMap<String, String>,
    heartbeat: Option<Box<RawValue>>,
}

/// Describes the attempt.
#[track_caller]
pub fn info() -> Info {
    run::assert_in(Sort::Activity);
    host::call(host::info, Value::Null, "")
        .and_then(|reply| json::decode(&reply))
        .expect("the host did not describe the attempt")
}

/// Gives a setting from `--env K=V`.
#[track_caller]
pub fn env(name: &str) -> Option<String> {
    info().env.remove(name)
}

/// Reads a secret that `--secret NAME` allowed. It fails if that is not UTF-8.
pub fn secret(name: &str) -> Result<String> {
    Ok(String::from_utf8(host::call(host::secret, json!({"name": name}), "")?)?)
}

/// Shows that the attempt is alive, and saves its progress. It fails with the kind `cancelled` once
/// the activity has been asked to stop.
pub fn heartbeat(progress: impl Serialize) -> Result<()> {
    host::call(host::heartbeat, Value::Null, &json::encode(&progress)?).map(drop)
}

/// Gives the progress that an earlier attempt saved, if any did.
#[track_caller]
pub fn last_heartbeat<T: DeserializeOwned>() -> Result<Option<T>> {
    info().heartbeat.map(|progress| json::decode(progress.get().as_bytes())).transpose()
}

/// Adds a chunk to an output stream, and returns once that is stored.
pub fn emit(stream: &str, chunk: impl Serialize) -> Result<()> {
    host::call(host::emit, json!({"name": stream}), &json::encode(&chunk)?).map(drop)
}
