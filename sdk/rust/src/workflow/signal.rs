use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::panic::Location;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use serde_json::value::RawValue;

use super::continuation;
use crate::registry::Sort;
use crate::step::Step;
use crate::wait::{self, Topic};
use crate::{Result, host, json, run, scope};

/// Bounds what the host stores for a run that makes up signal names.
const MAX_LISTENING: usize = 32;

struct Signal {
    /// Orders the signals of all names. Those from an earlier run may share an event.
    arrival: u64,
    event: i64,
    arguments: Vec<u8>,
}

#[derive(Default)]
struct Backlog {
    by_name: BTreeMap<String, VecDeque<Signal>>,
    signals: usize,
    bytes: usize,
    listening: BTreeSet<String>,
    has_new_name: bool,
    reported: (usize, usize),
}

thread_local! {
    static BACKLOG: RefCell<Backlog> = RefCell::default();
}

/// Waits for the next signal of a name, which may have come before the call. One that does not fit
/// `T` is skipped and logged. If it is cancelled or dropped, it takes none.
#[track_caller]
pub fn signal<T: DeserializeOwned>(name: &str) -> impl Future<Output = Result<T>> {
    run::assert_in(Sort::Workflow);
    let caller = Location::caller();
    async move {
        scope::check()?;
        wait::until(caller, Topic::Signal(name.to_owned()), || try_signal(name)).await
    }
}

/// Takes the next signal of a name if there is one, as [`signal`] does, and never waits.
#[track_caller]
pub fn try_signal<T: DeserializeOwned>(name: &str) -> Option<T> {
    run::assert_in(Sort::Workflow);
    loop {
        let signal = take(name)?;
        match json::decode_arguments(&signal.arguments) {
            Ok(value) => return Some(value),
            Err(misfit) => {
                crate::log!("skipped the signal {name:?} of event {}, whose input does not fit: {misfit}", signal.event)
            }
        }
    }
}

/// Signals another workflow, and waits until that has the signal. It fails if the ID has no open run.
#[track_caller]
pub fn send_signal(workflow_id: &str, name: &str, input: impl Serialize) -> impl Future<Output = Result<()>> {
    let caller = Location::caller();
    async move {
        let head = json!({"target": workflow_id, "name": name});
        let step = Step::start(caller, host::signal, head, json::encode_arguments(&input)?.as_bytes())?;
        step.finish(caller).await.map(drop)
    }
}

pub(crate) fn keep(name: &str, event: i64, arguments: Vec<u8>) {
    BACKLOG.with_borrow_mut(|backlog| {
        backlog.signals += 1;
        backlog.bytes += arguments.len();
        backlog.by_name.entry(name.to_owned()).or_default().push_back(Signal {
            arrival: wait::next_ticket(),
            event,
            arguments,
        });
    });
    wait::wake(Topic::Signal(name.to_owned()));
}

fn take(name: &str) -> Option<Signal> {
    BACKLOG.with_borrow_mut(|backlog| {
        if backlog.listening.len() < MAX_LISTENING {
            backlog.has_new_name |= backlog.listening.insert(name.to_owned());
        }
        let signal = backlog.by_name.get_mut(name).filter(|_| !continuation::is_paused())?.pop_front()?;
        backlog.signals -= 1;
        backlog.bytes -= signal.arguments.len();
        Some(signal)
    })
}

pub(crate) fn report_backlog() {
    BACKLOG.with_borrow_mut(|backlog| {
        let size = (backlog.signals, backlog.bytes);
        if !run::has_ended() && (backlog.has_new_name || size != backlog.reported) {
            (backlog.has_new_name, backlog.reported) = (false, size);
            host::tell(
                host::backlog,
                json!({"signals": backlog.signals, "bytes": backlog.bytes, "listening": backlog.listening}),
                "",
            );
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
