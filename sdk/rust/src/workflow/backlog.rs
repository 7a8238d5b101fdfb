//! The signals that wait to be read, and what the host is told of them and of faults that stop nothing.

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};

use serde::Serialize;
use serde_json::json;
use serde_json::value::RawValue;

use crate::{Result, host, json, wait};

/// Bounds each list in a report, which the host stores.
const MAX_REPORTED: usize = 32;

/// Tries a signal's arguments on the type that a listener asked for.
pub(super) type Check = fn(&[u8]) -> Result<()>;

pub(super) struct Signal {
    /// Orders the signals of all names. Those from an earlier run may share an event.
    arrival: u64,
    pub event: i64,
    pub arguments: Vec<u8>,
}

#[derive(Default)]
struct Backlog {
    /// Has no empty queue.
    by_name: BTreeMap<String, VecDeque<Signal>>,
    signals: usize,
    bytes: usize,
    listeners: BTreeMap<String, Check>,
    /// How many of each name were skipped, and why the last was.
    skipped: BTreeMap<String, (u64, String)>,
    warnings: Vec<String>,
    changed: bool,
    reported: String,
}

thread_local! {
    static BACKLOG: RefCell<Backlog> = RefCell::default();
}

fn change<T>(act: impl FnOnce(&mut Backlog) -> T) -> T {
    BACKLOG.with_borrow_mut(|backlog| {
        backlog.changed = true;
        act(backlog)
    })
}

pub(super) fn listen(name: &str, check: Check) {
    change(|backlog| backlog.listeners.insert(name.to_owned(), check));
}

pub(super) fn listener(name: &str) -> Option<Check> {
    BACKLOG.with_borrow(|backlog| backlog.listeners.get(name).copied())
}

pub(super) fn push(name: &str, event: i64, arguments: Vec<u8>) {
    change(|backlog| {
        backlog.signals += 1;
        backlog.bytes += arguments.len();
        let signal = Signal { arrival: wait::next_ticket(), event, arguments };
        backlog.by_name.entry(name.to_owned()).or_default().push_back(signal);
    });
}

pub(super) fn pop(name: &str) -> Option<Signal> {
    change(|backlog| {
        let queue = backlog.by_name.get_mut(name)?;
        let signal = queue.pop_front()?;
        if queue.is_empty() {
            backlog.by_name.remove(name);
        }
        backlog.signals -= 1;
        backlog.bytes -= signal.arguments.len();
        Some(signal)
    })
}

pub(super) fn note_skipped(name: &str, reason: String) {
    change(|backlog| {
        if backlog.skipped.len() < MAX_REPORTED || backlog.skipped.contains_key(name) {
            let skipped = backlog.skipped.entry(name.to_owned()).or_default();
            *skipped = (skipped.0 + 1, reason);
        }
    });
}

/// Logs a fault, and has `reprise describe` show it.
pub(crate) fn warn(warning: String) {
    crate::log!("{warning}");
    change(|backlog| {
        if backlog.warnings.len() < MAX_REPORTED && !backlog.warnings.contains(&warning) {
            backlog.warnings.push(warning);
        }
    });
}

pub(crate) fn report() {
    BACKLOG.with_borrow_mut(|backlog| {
        if !std::mem::take(&mut backlog.changed) {
            return;
        }
        let listening: Vec<_> = backlog.listeners.keys().take(MAX_REPORTED).collect();
        let others = backlog.by_name.keys().filter(|name| !listening.contains(name)).take(MAX_REPORTED);
        let count = |name| Some((name, backlog.by_name.get::<String>(name)?.len()));
        let unread: BTreeMap<_, _> = listening.iter().copied().chain(others).filter_map(count).collect();
        let skipped = backlog.skipped.iter();
        let skipped: Vec<_> =
            skipped.map(|(name, (count, reason))| json!({"name": name, "count": count, "reason": reason})).collect();
        let head = json!({
            "signals": backlog.signals, "bytes": backlog.bytes, "listening": listening,
            "unread": unread, "skipped": skipped, "warnings": backlog.warnings,
        });
        let text = head.to_string();
        if text != backlog.reported {
            backlog.reported = text;
            host::tell(host::backlog, head, "");
        }
    });
}

/// Encodes the head of `continue_as_new`, with the arguments as they came.
pub(super) fn unread() -> Result<String> {
    #[derive(Serialize)]
    struct Unread<'a> {
        name: &'a str,
        arguments: &'a RawValue,
    }
    BACKLOG.with_borrow(|backlog| {
        let mut by_arrival = BTreeMap::new();
        for (name, signals) in &backlog.by_name {
            for signal in signals {
                let arguments =
                    serde_json::from_slice(if signal.arguments.is_empty() { b"[]" } else { &signal.arguments })?;
                by_arrival.insert(signal.arrival, Unread { name, arguments });
            }
        }
        Ok(format!(r#"{{"signals":{}}}"#, json::encode(&Vec::from_iter(by_arrival.values()))?))
    })
}
