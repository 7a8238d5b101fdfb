use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::panic::Location;
use std::rc::Rc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::continuation;
use super::query::{self, Reader};
use crate::host::{self, Caller};
use crate::registry::{self, Begin, Sort};
use crate::scope::{self, Scope};
use crate::wait::{self, Topic};
use crate::{Result, executor, run};

struct Handler {
    validate: Reader,
    begin: Begin,
    caller: Caller,
}

thread_local! {
    static UPDATES: RefCell<BTreeMap<String, Rc<Handler>>> = const { RefCell::new(BTreeMap::new()) };
    static RUNNING: Cell<usize> = const { Cell::new(0) };
}

/// Has `handler` carry out the updates of a name, each as a task of its own. It replaces an earlier
/// handler, and may do all that the workflow can. Its error fails only the update, but its panic
/// blocks the run. If the run ends first, the update fails.
#[track_caller]
pub fn on_update<In, Out>(name: &str, handler: impl AsyncFn(In) -> Result<Out> + 'static)
where
    In: DeserializeOwned + 'static,
    Out: Serialize + 'static,
{
    on_validated_update(name, |_| Ok(()), handler);
}

/// As [`on_update`], but `validator` runs first, on a copy as a query does. Its error rejects the
/// update, which then leaves no trace in history.
#[track_caller]
pub fn on_validated_update<In, Out>(
    name: &str,
    validator: impl Fn(&In) -> Result<()> + 'static,
    handler: impl AsyncFn(In) -> Result<Out> + 'static,
) where
    In: DeserializeOwned + 'static,
    Out: Serialize + 'static,
{
    run::assert_in(Sort::Workflow);
    let handler = Rc::new(handler);
    let begin = registry::erase(move |input| {
        let handler = handler.clone();
        async move { handler(input).await }
    });
    let handler =
        Handler { validate: query::reader(move |input| validator(&input)), begin, caller: Location::caller() };
    UPDATES.with_borrow_mut(|updates| updates.insert(name.to_owned(), Rc::new(handler)));
}

fn find(name: &str) -> Result<Rc<Handler>> {
    UPDATES.with_borrow(|updates| query::find(updates, "update", name))
}

pub(crate) fn validate(name: &str, arguments: &[u8]) {
    query::respond("update", name, find(name).map(|handler| handler.validate.clone()), arguments);
}

pub(crate) fn begin(name: &str, number: i64, arguments: Vec<u8>) {
    let handler = match find(name) {
        Ok(handler) => handler,
        // It was validated by other code, before a redrive or an upgrade.
        Err(unknown) => return finish(Location::caller(), number, Err(unknown)),
    };
    if continuation::is_paused() {
        wait::wake_all();
    }
    RUNNING.set(RUNNING.get() + 1);
    executor::start(Box::pin(async move {
        let work = async { (handler.begin)(&arguments)?.await };
        finish(handler.caller, number, scope::within(|root| Scope { in_update: true, ..root }, work).await);
        RUNNING.set(RUNNING.get() - 1);
        wait::wake(Topic::Updates);
    }));
}

fn finish(caller: Caller, number: i64, outcome: Result<String>) {
    let succeed =
        |result: String| host::call_from(caller, host::finish_update, json!({"update": number}), result.as_bytes());
    if let Err(failure) = outcome.and_then(succeed) {
        // If the host does not take the failure, there is no one else to tell.
        let _ =
            host::call_from(caller, host::finish_update, json!({"update": number, "error": failure.to_host()}), b"");
    }
}

pub(super) fn all_finished() -> bool {
    RUNNING.get() == 0
}
