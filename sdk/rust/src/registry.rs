//! A module's workflows and activities.

use std::any::{TypeId, type_name};
use std::cell::OnceCell;
use std::panic::Location;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::executor::Boxed;
use crate::host::{self, Caller};
use crate::{Error, Result, json};

/// Makes a crate a module, with these workflows and activities. Use it once.
///
/// Each is an `async fn` that takes one serde value and returns a [`Result`] of another. It goes by
/// the function's name, or by the one after `as`. Either list may be left out.
///
/// ```ignore
/// reprise::register! {
///     workflows: [order, place_return as "return"],
///     activities: [payments::charge, payments::refund],
/// }
/// ```
#[macro_export]
macro_rules! register {
    (
        $(workflows: [$($workflow:path $(as $workflow_name:literal)?),* $(,)?] $(,)?)?
        $(activities: [$($activity:path $(as $activity_name:literal)?),* $(,)?] $(,)?)?
    ) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn reprise_event_v1(kind: i32, step: i64, name_length: usize, body_length: usize) -> i64 {
            let register: fn(&mut $crate::__private::Registry) = |_registry| {
                $($(_registry.workflow([$($workflow_name,)? $crate::__private::last_segment(stringify!($workflow))][0], $workflow);)*)?
                $($(_registry.activity([$($activity_name,)? $crate::__private::last_segment(stringify!($activity))][0], $activity);)*)?
            };
            // SAFETY: only the host calls this, with the lengths of what it holds.
            unsafe { $crate::__private::deliver(register, kind, step, name_length, body_length) }
        }
    };
}

/// Gives the name of the function at a path.
pub fn last_segment(path: &'static str) -> &'static str {
    path.rsplit("::").next().unwrap_or(path).trim().trim_start_matches("r#")
}

/// Decodes a list of arguments, and gives the work that ends in an encoded result.
pub(crate) type Begin = Box<dyn Fn(&[u8]) -> Result<Boxed<Result<String>>>>;

pub(crate) fn erase<In, Out, Work>(function: impl Fn(In) -> Work + 'static) -> Begin
where
    In: DeserializeOwned,
    Out: Serialize,
    Work: Future<Output = Result<Out>> + 'static,
{
    Box::new(move |arguments| {
        let work = function(json::decode_arguments(arguments)?);
        Ok(Box::pin(async { json::encode(&work.await?) }))
    })
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sort {
    Workflow,
    Activity,
}

impl Sort {
    pub fn word(self) -> &'static str {
        match self {
            Self::Workflow => "workflow",
            Self::Activity => "activity",
        }
    }
}

pub(crate) struct Entry {
    sort: Sort,
    name: &'static str,
    function: TypeId,
    pub begin: Begin,
    pub registered_at: Caller,
}

/// What [`register!`] has named.
pub struct Registry(Vec<Entry>);

thread_local! {
    static REGISTRY: OnceCell<&'static Registry> = const { OnceCell::new() };
}

impl Registry {
    /// Adds a workflow.
    #[track_caller]
    pub fn workflow<In, Out, Work, F>(&mut self, name: &'static str, function: F)
    where
        In: DeserializeOwned,
        Out: Serialize,
        Work: Future<Output = Result<Out>> + 'static,
        F: Fn(In) -> Work + 'static,
    {
        self.add(Sort::Workflow, name, TypeId::of::<F>(), erase(function));
    }

    /// Adds an activity.
    #[track_caller]
    pub fn activity<In, Out, Work, F>(&mut self, name: &'static str, function: F)
    where
        In: DeserializeOwned,
        Out: Serialize,
        Work: Future<Output = Result<Out>> + 'static,
        F: Fn(In) -> Work + 'static,
    {
        self.add(Sort::Activity, name, TypeId::of::<F>(), erase(function));
    }

    #[track_caller]
    fn add(&mut self, sort: Sort, name: &'static str, function: TypeId, begin: Begin) {
        assert!(!name.trim().is_empty(), "the {}'s name is blank", sort.word());
        assert!(!self.of(sort).any(|entry| entry.name == name), "the {} {name:?} is registered twice", sort.word());
        self.0.push(Entry { sort, name, function, begin, registered_at: Location::caller() });
    }

    fn of(&self, sort: Sort) -> impl Iterator<Item = &Entry> {
        self.0.iter().filter(move |entry| entry.sort == sort)
    }

    fn names(&self, sort: Sort) -> Vec<&str> {
        let mut names: Vec<_> = self.of(sort).map(|entry| entry.name).collect();
        names.sort_unstable();
        names
    }
}

pub(crate) fn fill(register: fn(&mut Registry)) {
    let mut registry = Registry(Vec::new());
    register(&mut registry);
    REGISTRY.with(|cell| cell.set(Box::leak(Box::new(registry))).ok());
}

fn registry() -> &'static Registry {
    REGISTRY.with(|cell| cell.get().copied()).expect("this call works only in the sandbox")
}

pub(crate) fn describe() {
    let manifest =
        json!({"workflows": registry().names(Sort::Workflow), "activities": registry().names(Sort::Activity)});
    host::tell(host::complete, Value::Null, &manifest.to_string());
}

pub(crate) fn find(sort: Sort, name: &str) -> Result<&'static Entry> {
    let entry = registry().of(sort).find(|entry| entry.name == name);
    entry.ok_or_else(|| Error::unknown_name("module", sort.word(), name, &registry().names(sort)))
}

/// Gives the first name under which the function `F` is registered.
#[track_caller]
pub(crate) fn name_of<F: 'static>(sort: Sort) -> &'static str {
    match registry().of(sort).find(|entry| entry.function == TypeId::of::<F>()) {
        Some(entry) => entry.name,
        None => panic!("{} is no {} of this module: add it to reprise::register!", type_name::<F>(), sort.word()),
    }
}
