//! The calls that let new code replay an old history.

use std::cell::RefCell;
use std::collections::BTreeMap;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{Result, event, host, json};

thread_local! {
    static DECISIONS: RefCell<BTreeMap<String, bool>> = const { RefCell::new(BTreeMap::new()) };
}

/// Chooses between the new code for a change, if true, and the old. It is false only while replaying
/// a history that passed this point without the call. Each call decides anew.
///
/// In a query or a validator it repeats its last decision for `id`, or is true if there was none.
/// It panics if `id` is blank.
#[track_caller]
pub fn patched(id: &str) -> bool {
    if !event::is_read_only() {
        match host::call(host::patched, json!({"name": id}), "") {
            Ok(reply) => DECISIONS.with_borrow_mut(|decisions| decisions.insert(id.to_owned(), reply != b"false")),
            Err(error) => panic!("the host did not decide the patch {id:?}: {error}"),
        };
    }
    DECISIONS.with_borrow(|decisions| decisions.get(id).copied().unwrap_or(true))
}

/// Records what `compute` returns. A replay calls it too, but returns the recorded value, so that
/// stays the same if new code would compute another. `compute` must give no commands.
#[track_caller]
pub fn side_effect<T: Serialize + DeserializeOwned>(compute: impl FnOnce() -> T) -> Result<T> {
    let recorded = host::call(host::side_effect, Value::Null, &json::encode(&compute())?)?;
    json::decode(&recorded).map_err(|e| e.context("the side effect's recorded value does not fit"))
}
