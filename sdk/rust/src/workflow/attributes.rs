use serde::Serialize;
use serde_json::Value;

use crate::{Result, host, json};

/// Gives the run search attributes, by which `reprise list` finds it: a struct, a map or a `json!` object.
///
/// A value is text, a number, a boolean or a list of those, and `None` removes one. Others stay as
/// they were. It takes no step, so adding a call breaks no replay.
#[track_caller]
pub fn set_attributes(attributes: impl Serialize) -> Result<()> {
    host::call(host::set_attributes, Value::Null, &json::encode(&attributes)?).map(drop)
}
