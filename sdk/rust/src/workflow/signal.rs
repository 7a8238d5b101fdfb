use std::panic::Location;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::{backlog, continuation};
use crate::registry::Sort;
use crate::step::Step;
use crate::wait::{self, Topic};
use crate::{Result, host, json, run, scope};

/// Waits for the next signal of a name, which may have come before the call. If it is cancelled or
/// dropped, it takes none.
///
/// From its first poll on, a signal of that name that does not fit the `T` last asked for is refused.
/// One that came sooner is skipped and logged, and `reprise describe` counts it.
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
    backlog::listen(name, |arguments| json::decode_arguments::<T>(arguments).map(drop));
    if continuation::is_paused() {
        return None;
    }
    loop {
        let signal = backlog::pop(name)?;
        match json::decode_arguments(&signal.arguments) {
            Ok(value) => return Some(value),
            Err(misfit) => {
                crate::log!(
                    "skipped the signal {name:?} of event {}, whose input does not fit: {misfit}",
                    signal.event
                );
                backlog::note_skipped(name, misfit.message);
            }
        }
    }
}

/// Signals another workflow, and waits until that has the signal. It fails if the ID has no open run,
/// or if the input does not fit its listener.
#[track_caller]
pub fn send_signal(workflow_id: &str, name: &str, input: impl Serialize) -> impl Future<Output = Result<()>> {
    let caller = Location::caller();
    async move {
        let head = json!({"target": workflow_id, "name": name});
        let step = Step::start(caller, host::signal, head, json::encode_arguments(&input)?.as_bytes())?;
        step.finish(caller).await.map(drop)
    }
}

/// Keeps a signal until it is read. False means that it was refused, and that the host drops this instance.
pub(crate) fn accept(name: &str, event: i64, arguments: Vec<u8>) -> bool {
    if let Some(Err(misfit)) = backlog::listener(name).map(|check| check(&arguments)) {
        // The call fails for a signal that is in history already.
        if host::call(host::refuse, misfit.to_host(), "").is_ok() {
            return false;
        }
    }
    backlog::push(name, event, arguments);
    wait::wake(Topic::Signal(name.to_owned()));
    true
}
