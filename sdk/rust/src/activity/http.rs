//! HTTP, to the hosts that `--allow-http` names. Any other fails with the kind `not_allowed`.

use std::panic::Location;
use std::{iter, mem};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::step::Step;
use crate::{Result, host, json};

/// A request that has not been sent yet.
#[derive(Clone)]
#[must_use = "the request is not sent until `send` is awaited"]
pub struct Request {
    method: String,
    url: String,
    headers: Vec<(String, String)>,
    body: Result<Vec<u8>>,
}

impl Request {
    /// Begins a request with no headers and no body.
    pub fn new(method: &str, url: &str) -> Self {
        Self { method: method.to_owned(), url: url.to_owned(), headers: Vec::new(), body: Ok(Vec::new()) }
    }

    /// Adds a header, beside any of the same name.
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_ascii_lowercase(), value.to_owned()));
        self
    }

    /// Sets the body.
    pub fn body(self, body: impl Into<Vec<u8>>) -> Self {
        Self { body: Ok(body.into()), ..self }
    }

    /// Sets the body to JSON, and the content type if there is none.
    pub fn json(mut self, body: impl Serialize) -> Self {
        if self.headers.iter().all(|(name, _)| name != "content-type") {
            self = self.header("content-type", "application/json");
        }
        Self { body: json::encode(&body).map(String::into_bytes), ..self }
    }

    /// Sends the request, and waits for the response's headers. Any status is a success, and
    /// redirects are not followed.
    pub async fn send(self) -> Result<Response> {
        let caller = Location::caller();
        let mut head = format!("{}\n{}\n0\n", self.method, self.url);
        for (name, value) in &self.headers {
            head.extend([name, "\n", value, "\n"]);
        }
        head += &self.headers.len().to_string();
        let request = Step::start(caller, host::http_send, head, &self.body?)?;
        // Made before the wait, so that the exchange is closed however that ends.
        let mut response =
            Response { status: 0, head: String::new(), request, early: Vec::new(), read: None, at_end: false };
        let mut result = response.request.wait(caller).await??;
        let end = result.iter().position(|&byte| byte == 0).unwrap_or(result.len());
        response.head = String::from_utf8_lossy(&result[..end]).into_owned();
        result.drain(..result.len().min(end + 1));
        let mut lines = response.head.split('\n');
        response.status = lines.next().unwrap_or_default().parse()?;
        (response.early, response.at_end) = (result, lines.nth(1) == Some("1"));
        Ok(response)
    }
}

/// A response, whose body arrives as it is read. Dropping it ends the exchange.
pub struct Response {
    /// The status code.
    pub status: u16,
    /// The lines that the host gave.
    head: String,
    request: Step,
    /// The bytes that came with the head.
    early: Vec<u8>,
    /// Outlives a call of `chunk` that is dropped, so that no bytes are lost.
    read: Option<Step>,
    /// The host has no more bytes, and has ended the exchange or been told to.
    at_end: bool,
}

impl Response {
    /// Gives the first value of a header, whatever the case of its name.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers().find(|(have, _)| have.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }

    /// Gives each header's name and value.
    pub fn headers(&self) -> impl Iterator<Item = (&str, &str)> {
        let mut lines = self.head.split('\n').skip(3);
        iter::from_fn(move || lines.next().zip(lines.next()))
    }

    /// Waits for the body's next bytes, and gives `None` at its end.
    pub async fn chunk(&mut self) -> Result<Option<Vec<u8>>> {
        if !self.early.is_empty() {
            return Ok(Some(mem::take(&mut self.early)));
        }
        if self.at_end {
            return Ok(None);
        }
        let caller = Location::caller();
        let read = match &mut self.read {
            Some(read) => read,
            none => none.insert(Step::start(caller, host::http_read, json!({"step": self.request.number}), b"")?),
        };
        let chunk = read.wait(caller).await??;
        self.read = None;
        if chunk.is_empty() {
            self.close();
        }
        Ok((!self.at_end).then_some(chunk))
    }

    fn close(&mut self) {
        if !mem::replace(&mut self.at_end, true) {
            host::tell(host::http_close, json!({"step": self.request.number}), "");
        }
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
        self.close();
    }
}
