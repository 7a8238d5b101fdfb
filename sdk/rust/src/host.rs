//! The imports of the guest ABI.

use std::fmt::Display;
use std::panic::Location;

use serde_json::Value;

use crate::{Error, Result};

/// A place in the user's code.
pub(crate) type Caller = &'static Location<'static>;

pub(crate) type Function = unsafe extern "C" fn(*const u8, usize, *const u8, usize) -> i32;

macro_rules! imports {
    ($($name:ident($($parameter:ty),*) -> $result:ty;)* @with_head_and_body $($function:ident)*) => {
        imports! { $($name($($parameter),*) -> $result;)* $($function(*const u8, usize, *const u8, usize) -> i32;)* }
    };
    ($($name:ident($($parameter:ty),*) -> $result:ty;)*) => {
        #[cfg(target_family = "wasm")]
        #[link(wasm_import_module = "reprise")]
        unsafe extern "C" {
            $(pub(crate) fn $name($(_: $parameter),*) -> $result;)*
        }
        // These let a project compile natively, for editors and unit tests.
        $(
            #[cfg(not(target_family = "wasm"))]
            pub(crate) unsafe extern "C" fn $name($(_: $parameter),*) -> $result {
                panic!("this call works only in the sandbox: run the module with `reprise run`")
            }
        )*
    };
}

imports! {
    read(*mut u8) -> ();
    now() -> i64;
    random(*mut u8, usize) -> ();
    @with_head_and_body
    complete fail refuse info log
    activity cancel_step backlog child signal side_effect patched finish_update continue_as_new set_attributes
    send publish receive peek count answer
    heartbeat emit secret http_send http_read http_close
}

/// Takes the bytes that wait in the host.
///
/// # Safety
/// `length` must be what the host has just announced.
pub(crate) unsafe fn take(length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    if length > 0 {
        // SAFETY: the host writes `length` bytes.
        unsafe { read(bytes.as_mut_ptr()) };
    }
    bytes
}

/// Calls the host and returns its reply. A null head is none.
#[track_caller]
pub(crate) fn call(function: Function, head: Value, body: &str) -> Result<Vec<u8>> {
    call_from(Location::caller(), function, head, body.as_bytes())
}

/// As [`call`], for a future, whose caller is long gone from the stack.
pub(crate) fn call_from(caller: Caller, function: Function, head: impl Display, body: &[u8]) -> Result<Vec<u8>> {
    let head = head.to_string();
    let head = if head == "null" { "" } else { &head };
    // SAFETY: the host only reads the two ranges, and its result is the length of its reply.
    let (result, reply) = unsafe {
        let result = function(head.as_ptr(), head.len(), body.as_ptr(), body.len());
        (result, take(result.unsigned_abs() as usize))
    };
    if result >= 0 {
        return Ok(reply);
    }
    let error = Error::from_host(&reply);
    if error.kind == "mismatch" {
        tell(answer, Value::Null, &Value::from(caller.to_string()).to_string());
    }
    Err(error)
}

/// Makes a call whose failure there is no one to report to.
#[track_caller]
pub(crate) fn tell(function: Function, head: Value, body: &str) {
    let _ = call(function, head, body);
}
