use std::fmt::{self, Display};

use serde::Deserialize;
use serde_json::{Value, json};

/// The result of a workflow, of an activity, and of most calls.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The error that crosses from an activity to its workflow, and from a workflow to its caller.
///
/// `?` turns any [`std::error::Error`] into one that has only its text. For that to be possible,
/// this type does not implement the trait itself.
#[derive(Clone, Debug)]
pub struct Error {
    /// What to branch on, such as `cancelled`, `timeout` or one of your own. It may be empty.
    /// Outside Rust it is the error's `type`.
    pub kind: String,
    /// The text for people.
    pub message: String,
    /// Whether an activity that fails with it has had its last attempt.
    pub non_retryable: bool,
    /// More for the caller, or null.
    pub details: Value,
    /// The step that failed with it, where a redrive resumes, or 0.
    pub(crate) step: i64,
}

impl Error {
    /// Makes an error after which an activity is tried again.
    pub fn new(kind: impl Into<String>, message: impl Into<String>) -> Self {
        Self { kind: kind.into(), message: message.into(), non_retryable: false, details: Value::Null, step: 0 }
    }

    /// Stops an activity's retries.
    #[must_use]
    pub fn non_retryable(self) -> Self {
        Self { non_retryable: true, ..self }
    }

    /// Sets the details.
    #[must_use]
    pub fn with_details(self, details: Value) -> Self {
        Self { details, ..self }
    }

    /// Puts text before the message, and keeps all else.
    #[must_use]
    pub fn context(self, text: impl Display) -> Self {
        Self { message: format!("{text}: {}", self.message), ..self }
    }

    pub(crate) fn from_host(body: &[u8]) -> Self {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Sent {
            r#type: String,
            message: String,
            non_retryable: bool,
            details: Value,
        }
        let Ok(sent) = serde_json::from_slice::<Sent>(body) else {
            return Self::new("", String::from_utf8_lossy(body));
        };
        // Only another deploy can allow what this one does not.
        let non_retryable = sent.non_retryable || sent.r#type == "not_allowed";
        Self { non_retryable, details: sent.details, ..Self::new(sent.r#type, sent.message) }
    }

    pub(crate) fn to_host(&self) -> Value {
        let mut head =
            json!({"type": self.kind, "message": self.message, "non_retryable": self.non_retryable, "step": self.step});
        if !self.details.is_null() {
            head["details"] = self.details.clone();
        }
        head
    }

    pub(crate) fn unknown_name(owner: &str, sort: &str, name: &str, known: &[&str]) -> Self {
        Self::new("unknown_name", format!("the {owner} has no {sort} {name:?}; it has {known:?}")).non_retryable()
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.message.is_empty() { &self.kind } else { &self.message })
    }
}

impl<E: std::error::Error> From<E> for Error {
    fn from(error: E) -> Self {
        let causes = std::iter::successors(error.source(), |cause| cause.source());
        Self::new("", causes.fold(error.to_string(), |text, cause| format!("{text}: {cause}")))
    }
}
