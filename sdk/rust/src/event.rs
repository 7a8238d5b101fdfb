//! The guest's one export.

use std::cell::Cell;
use std::hash::RandomState;

use serde_json::Value;

use crate::registry::{self, Registry, Sort};
use crate::workflow::{backlog, condition, inbox, query, signal, update};
use crate::{Error, executor, host, panic, run, scope, step, wait};

const DESCRIBE: i32 = 0;
const START: i32 = 1;
const STEP_DONE: i32 = 3;
const STEP_FAILED: i32 = 4;
const SIGNAL: i32 = 5;
const CANCEL: i32 = 6;
const ACTIVITY: i32 = 7;
const CHILD_STARTED: i32 = 8;
const MESSAGE: i32 = 9;
const UPDATE: i32 = 10;
const QUERY: i32 = 11;
const VALIDATE: i32 = 12;
const STACK: i32 = 13;

thread_local! {
    static COUNT: Cell<u64> = const { Cell::new(0) };
    static READ_ONLY: Cell<bool> = const { Cell::new(false) };
}

/// Handles one event, and returns the time of the next wake-up.
///
/// # Safety
/// The lengths must be those of the name and the body that wait in the host.
pub unsafe fn deliver(
    register: fn(&mut Registry),
    kind: i32,
    step: i64,
    name_length: usize,
    body_length: usize,
) -> i64 {
    // SAFETY: the caller has promised it.
    let mut name = unsafe { host::take(name_length + body_length) };
    let body = name.split_off(name_length);
    if COUNT.replace(count() + 1) == 0 {
        panic::install_hook();
        // Under WASI the first HashMap draws random bytes. Were it the user's, adding one would
        // change the run's random numbers.
        let _ = RandomState::new();
        registry::fill(register);
    }
    READ_ONLY.set(matches!(kind, QUERY | VALIDATE | STACK));
    let name = String::from_utf8_lossy(&name);
    if kind != SIGNAL {
        dispatch(kind, step, &name, body);
    } else if !signal::accept(&name, step, body) {
        return 0;
    }
    if kind != DESCRIBE && !is_read_only() {
        run_tasks();
    }
    wait::next_deadline().filter(|_| !run::has_ended()).unwrap_or(0)
}

fn dispatch(kind: i32, number: i64, name: &str, body: Vec<u8>) {
    match kind {
        DESCRIBE => registry::describe(),
        START => run::begin(Sort::Workflow, name, &body),
        ACTIVITY => run::begin(Sort::Activity, name, &body),
        STEP_DONE => step::settle(number, Ok(body)),
        STEP_FAILED => step::settle(number, Err(Error::from_host(&body))),
        CHILD_STARTED => step::note_child_start(number, body),
        CANCEL => scope::cancel(&body),
        MESSAGE => inbox::note(name, true),
        UPDATE => update::begin(name, number, body),
        VALIDATE => update::validate(name, &body),
        QUERY => query::answer(name, &body),
        STACK => host::tell(host::answer, Value::Null, &Value::from(wait::describe()).to_string()),
        // A wake-up needs only the timers, which every event fires.
        _ => {}
    }
}

fn run_tasks() {
    wait::fire_timers();
    loop {
        executor::run_until_idle();
        condition::settle();
        if !wait::fire_timers() {
            break;
        }
    }
    if run::in_workflow() {
        backlog::report();
    }
}

/// Tells the event in hand from earlier ones.
pub(crate) fn count() -> u64 {
    COUNT.get()
}

pub(crate) fn is_read_only() -> bool {
    READ_ONLY.get()
}
