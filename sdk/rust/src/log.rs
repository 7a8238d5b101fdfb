use serde_json::Value;

use crate::host;

/// Writes a line to the host's log, except during replay. It takes what [`format!`] does.
#[macro_export]
macro_rules! log {
    ($($arguments:tt)+) => {
        $crate::__private::write_log(&::std::format!($($arguments)+))
    };
}

/// Writes a line to the log.
pub fn write_log(line: &str) {
    host::tell(host::log, Value::Null, line);
}
