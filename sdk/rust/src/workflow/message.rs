use std::marker::PhantomData;
use std::time::{Duration, SystemTime};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::{Result, json};

/// A message that was sent, published or received.
#[derive(Clone, Debug, Deserialize)]
#[serde(bound = "")]
pub struct Message<T> {
    /// The ID that the host gave it.
    pub id: String,
    /// The name of its stream.
    pub stream: String,
    /// The sender's workflow ID, unless it came from outside.
    pub from: Option<String>,
    /// The receiver's workflow ID, unless it was published.
    pub target: Option<String>,
    /// The key that keeps it from being sent twice.
    pub key: Option<String>,
    /// A label, to match a reply with its request.
    pub correlation_id: Option<String>,
    /// A label, such as `email`.
    pub channel: Option<String>,
    /// Stands for a payload that is kept elsewhere.
    pub reference: Option<String>,
    /// What the sender added, or null.
    #[serde(default)]
    pub metadata: Value,
    sent_at_us: u64,
    expires_at_us: Option<u64>,
    payload: Option<Box<RawValue>>,
    #[serde(skip)]
    payload_type: PhantomData<fn() -> T>,
}

impl<T> Message<T> {
    /// Decodes the payload, and fails with the kind `invalid_input` if that does not fit `T`. It is
    /// null in a message with a reference, and in the one that sending returns.
    pub fn payload(&self) -> Result<T>
    where
        T: DeserializeOwned,
    {
        json::decode(self.payload.as_deref().map_or("", RawValue::get).as_bytes()).map_err(|e| {
            e.context(format_args!("the payload of message {} on stream {:?} does not fit", self.id, self.stream))
        })
    }

    /// When it was sent.
    pub fn sent_at(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_micros(self.sent_at_us)
    }

    /// When it expires, if ever.
    pub fn expires_at(&self) -> Option<SystemTime> {
        self.expires_at_us.map(|micros| SystemTime::UNIX_EPOCH + Duration::from_micros(micros))
    }
}
