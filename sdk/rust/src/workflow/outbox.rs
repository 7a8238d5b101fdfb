use std::marker::PhantomData;
use std::time::SystemTime;

use serde::Serialize;
use serde_json::{Value, json};

use super::Message;
use crate::{Result, host, json};

/// The sending end of a stream. It is only a name, so it may be kept anywhere.
pub struct Outbox<T> {
    stream: String,
    payload_type: PhantomData<fn(T)>,
}

impl<T: Serialize> Outbox<T> {
    /// Names the stream.
    pub fn new(stream: &str) -> Self {
        Self { stream: stream.to_owned(), payload_type: PhantomData }
    }

    /// Begins a message to a workflow ID, which need not have started yet.
    pub fn to(&self, target: &str) -> Draft<T> {
        Draft { head: json!({"stream": self.stream, "target": target}), payload_type: PhantomData }
    }

    /// Publishes `payload` for the clients that follow the stream.
    #[track_caller]
    pub fn publish(&self, payload: &T) -> Result<Message<T>> {
        json::decode(&host::call(host::publish, json!({"stream": self.stream}), &json::encode(payload)?)?)
    }
}

/// A message that has not been sent yet.
#[must_use = "the message is not sent until `send` is called"]
pub struct Draft<T> {
    head: Value,
    payload_type: PhantomData<fn(T)>,
}

impl<T: Serialize> Draft<T> {
    fn set(mut self, field: &str, value: impl Into<Value>) -> Self {
        self.head[field] = value.into();
        self
    }

    /// Makes a later send with the same key, target and stream return this message, or fail with the
    /// kind `conflict` if its content differs. Replay needs no key.
    pub fn key(self, key: &str) -> Self {
        self.set("key", key)
    }

    /// Sets a label, to match a reply with its request.
    pub fn correlation_id(self, id: &str) -> Self {
        self.set("correlation_id", id)
    }

    /// Sets a label, such as `email`.
    pub fn channel(self, name: &str) -> Self {
        self.set("channel", name)
    }

    /// Adds a JSON object.
    pub fn metadata(self, metadata: Value) -> Self {
        self.set("metadata", metadata)
    }

    /// Sets the time from which the message is not received, peeked or counted.
    pub fn expires_at(self, time: SystemTime) -> Self {
        // To the host, 0 means never.
        let micros = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_micros().max(1);
        self.set("expires_at_us", i64::try_from(micros).unwrap_or(i64::MAX))
    }

    /// Sends the message, without waiting.
    #[track_caller]
    pub fn send(self, payload: &T) -> Result<Message<T>> {
        json::decode(&host::call(host::send, self.head, &json::encode(payload)?)?)
    }

    /// Sends a reference to content that is kept elsewhere, in place of a payload.
    #[track_caller]
    pub fn send_reference(self, reference: &str) -> Result<Message<T>> {
        json::decode(&host::call(host::send, self.set("reference", reference).head, "")?)
    }
}
