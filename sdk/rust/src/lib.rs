//! Durable workflows in Rust. A workflow is an `async fn` whose progress survives crashes and
//! restarts. An activity is one that acts on the outside world, and whose result is recorded.
//!
//! Name both in [`register!`], and compile the crate with `reprise build`. The items at this
//! level work in both. Those of [`workflow`] and [`activity`] fail or panic in the wrong place.
//!
//! As with any future, nothing happens until it is awaited, and dropping it cancels it.
#![warn(missing_docs)]

pub mod activity;
pub mod workflow;

mod combine;
mod error;
mod event;
mod executor;
mod finite;
mod host;
mod json;
mod log;
mod panic;
mod random;
mod registry;
mod run;
mod scope;
mod step;
mod time;
mod wait;

pub use combine::{Either, join, join_all, select};
pub use error::{Error, Result};
pub use executor::{Task, spawn};
pub use random::{fill_random, random};
pub use scope::{cancelled, is_cancelled, shield, timeout};
pub use time::{now, sleep};

/// What the macros expand to. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::event::deliver;
    pub use crate::log::write_log;
    pub use crate::registry::{Registry, last_segment};
}
