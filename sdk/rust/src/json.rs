//! Payloads, and errors that say which field of one does not fit.

use std::fmt::Display;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::{Error, Result, finite};

pub(crate) fn encode<T: Serialize + ?Sized>(value: &T) -> Result<String> {
    let text = serde_json::to_string(value).map_err(unencodable)?;
    if text.contains("null") {
        finite::check(value).map_err(unencodable)?;
    }
    Ok(text)
}

fn unencodable(reason: impl Display) -> Error {
    Error::new("invalid_argument", format!("the value cannot be encoded: {reason}")).non_retryable()
}

pub(crate) fn encode_arguments<T: Serialize + ?Sized>(value: &T) -> Result<String> {
    Ok(format!("[{}]", encode(value)?))
}

/// Takes nothing as null, and null as `{}` too, which fits a struct whose fields have defaults.
pub(crate) fn decode<T: DeserializeOwned>(text: &[u8]) -> Result<T> {
    let text = if text.is_empty() { b"null" } else { text };
    serde_json::from_slice(text).or_else(|error| {
        let empty = if text == b"null" { serde_json::from_slice(b"{}").ok() } else { None };
        empty.ok_or_else(|| misfit(text, &error))
    })
}

pub(crate) fn decode_arguments<T: DeserializeOwned>(list: &[u8]) -> Result<T> {
    decode(first_argument(list)?)
}

fn first_argument(list: &[u8]) -> Result<&[u8]> {
    if list.is_empty() {
        return Ok(list);
    }
    let arguments: Vec<&RawValue> = serde_json::from_slice(list).map_err(|error| misfit(list, &error))?;
    Ok(arguments.first().map_or(&[], |first| first.get().as_bytes()))
}

fn misfit(text: &[u8], error: &serde_json::Error) -> Error {
    let lines_before = text.split_inclusive(|&byte| byte == b'\n').take(error.line().saturating_sub(1));
    let offset = lines_before.map(<[u8]>::len).sum::<usize>() + error.column();
    let message = error.to_string();
    let reason = message.rsplit_once(" at line ").map_or(&*message, |(reason, _)| reason);
    let error = Error::new("invalid_input", reason).non_retryable();
    match open_fields(&text[..offset.min(text.len())]) {
        fields if fields.is_empty() => error,
        fields => error.context(format_args!("field {}", fields.join("."))),
    }
}

/// Names the fields within which a JSON text breaks off, since serde gives only a position.
fn open_fields(text: &[u8]) -> Vec<String> {
    let mut fields: Vec<Option<&[u8]>> = Vec::new();
    let (mut quoted, mut escaped, mut last_string) = (false, false, 0..0);
    for (i, byte) in text.iter().enumerate() {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'"' if quoted => (quoted, last_string.end) = (false, i),
            b'"' => (quoted, last_string.start) = (true, i + 1),
            _ if quoted => {}
            b'{' => fields.push(None),
            b'}' => drop(fields.pop()),
            b':' => {
                if let Some(field) = fields.last_mut() {
                    *field = text.get(last_string.clone());
                }
            }
            _ => {}
        }
    }
    fields.into_iter().flatten().map(|field| String::from_utf8_lossy(field).into_owned()).collect()
}
