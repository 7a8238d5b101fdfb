//! HTTP, to the hosts that `--allow-http` names. Any other fails with the kind `not_allowed`.

use std::collections::BTreeMap;
use std::panic::Location;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::step::Step;
use crate::{Result, host, json};

type Headers = BTreeMap<String, Vec<String>>;

/// A request that has not been sent yet.
#[derive(Clone)]
#[must_use = "the request is not sent until `send` is awaited"]
pub struct Request {
    method: String,
    url: String,
    headers: Headers,
    body: Result<Vec<u8>>,
}

impl Request {
    /// Begins a request with no headers and no body.
    pub fn new(method: &str, url: &str) -> Self {
        Self { method: method.to_owned(), url: url.to_owned(), headers: Headers::new(), body: Ok(Vec::new()) }
    }

    /// Adds a header, beside any of the same name.
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.entry(name.to_ascii_lowercase()).or_default().push(value.to_owned());
        self
    }

    /// Sets the body.
    pub fn body(self, body: impl Into<Vec<u8>>) -> Self {
        Self { body: Ok(body.into()), ..self }
    }

    /// Sets the body to JSON, and the content type if there is none.
    pub fn json(mut self, body: impl Serialize) -> Self {
        self.headers.entry("content-type".into()).or_insert_with(|| vec!["application/json".into()]);
        Self { body: json::encode(&body).map(String::into_bytes), ..self }
    }

    /// Sends the request, and waits for the response's headers. Any status is a success, and
    /// redirects are not followed.
    pub async fn send(self) -> Result<Response> {
        #[derive(Deserialize)]
        struct Head {
            status: u16,
            #[serde(default)]
            header: Headers,
        }
        let caller = Location::caller();
        let head = json!({"method": self.method, "url": self.url, "header": self.headers});
        let request = Step::start(caller, host::http_request, head, &self.body?)?;
        // Made before the wait, so that the exchange is closed however that ends.
        let mut response = Response { status: 0, headers: Headers::new(), request, read: None, at_end: false };
        let head: Head = json::decode(&response.request.wait(caller).await??)?;
        (response.status, response.headers) = (head.status, head.header);
        Ok(response)
    }
}

/// A response, whose body arrives as it is read. Dropping it ends the exchange.
pub struct Response {
    /// The status code.
    pub status: u16,
    headers: Headers,
    request: Step,
    /// Outlives a call of `chunk` that is dropped, so that no bytes are lost.
    read: Option<Step>,
    at_end: bool,
}

impl Response {
    /// Gives the first value of a header, whatever the case of its name.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers().find(|(have, _)| have.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }

    /// Gives each header's name and value.
    pub fn headers(&self) -> impl Iterator<Item = (&str, &str)> {
        self.headers.iter().flat_map(|(name, values)| values.iter().map(move |value| (&**name, &**value)))
    }

    /// Waits for the body's next bytes, and gives `None` at its end.
    pub async fn chunk(&mut self) -> Result<Option<Vec<u8>>> {
        if self.at_end {
            return Ok(None);
        }
        let caller = Location::caller();
        let read = match &mut self.read {
            Some(read) => read,
            none => none.insert(Step::start(caller, host::http_read, json!({"step": self.request.number}), b"")?),
        };
        let chunk = read.wait(caller).await??;
        (self.read, self.at_end) = (None, chunk.is_empty());
        Ok((!self.at_end).then_some(chunk))
    }

    /// Reads the rest of the body.
    pub async fn bytes(mut self) -> Result<Vec<u8>> {
        let mut body = Vec::new();
        while let Some(chunk) = self.chunk().await? {
            body.extend(chunk);
        }
        Ok(body)
    }

    /// Reads the rest of the body, which must be UTF-8.
    pub async fn text(self) -> Result<String> {
        Ok(String::from_utf8(self.bytes().await?)?)
    }

    /// Reads the rest of the body as JSON.
    pub async fn json<T: DeserializeOwned>(self) -> Result<T> {
        Ok(serde_json::from_slice(&self.bytes().await?)?)
    }
}

impl Drop for Response {
    fn drop(&mut self) {
        host::tell(host::http_close, json!({"step": self.request.number}), "");
    }
}
