use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::registry::Sort;
use crate::{Error, Result, host, json, run};

/// Takes a list of arguments. The outer error is a refusal, and the inner one the handler's own.
pub(super) type Reader = Rc<dyn Fn(&[u8]) -> Result<Result<String>>>;

thread_local! {
    static QUERIES: RefCell<BTreeMap<String, Reader>> = const { RefCell::new(BTreeMap::new()) };
}

/// Has `handler` answer the queries of a name, from now on and after the run has ended. It replaces
/// an earlier handler.
///
/// It runs on a copy of the workflow that is then thrown away, so nothing that it does can reach the
/// run. A call that would write fails with the kind `read_only`.
#[track_caller]
pub fn on_query<In: DeserializeOwned, Out: Serialize>(name: &str, handler: impl Fn(In) -> Result<Out> + 'static) {
    run::assert_in(Sort::Workflow);
    QUERIES.with_borrow_mut(|queries| queries.insert(name.to_owned(), reader(handler)));
}

pub(super) fn reader<In: DeserializeOwned, Out: Serialize>(handler: impl Fn(In) -> Result<Out> + 'static) -> Reader {
    Rc::new(move |arguments| Ok(handler(json::decode_arguments(arguments)?).and_then(|result| json::encode(&result))))
}

pub(crate) fn answer(name: &str, arguments: &[u8]) {
    respond("query", name, QUERIES.with_borrow(|queries| find(queries, "query", name)), arguments);
}

pub(super) fn find<H: Clone>(handlers: &BTreeMap<String, H>, sort: &str, name: &str) -> Result<H> {
    let unknown = || Error::unknown_name("workflow", sort, name, &Vec::from_iter(handlers.keys().map(String::as_str)));
    handlers.get(name).cloned().ok_or_else(unknown)
}

/// Ends a read-only event with what its handler makes of it.
pub(super) fn respond(sort: &str, name: &str, handler: Result<Reader>, arguments: &[u8]) {
    let misfit = |e: Error| e.context(format_args!("the input does not fit {sort} {name:?}"));
    match handler.and_then(|handler| handler(arguments).map_err(misfit)) {
        Ok(outcome) => {
            if let Err(failure) = outcome.and_then(|result| host::call(host::answer, Value::Null, &result)) {
                host::tell(host::answer, json!({"error": failure.to_host()}), "");
            }
        }
        Err(refusal) => host::tell(host::refuse, refusal.to_host(), ""),
    }
}
