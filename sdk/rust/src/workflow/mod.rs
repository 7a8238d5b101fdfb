//! What a workflow can do: run activities and children, and talk to the world outside.

mod activity;
mod attributes;
pub(crate) mod backlog;
mod child;
pub(crate) mod condition;
mod continuation;
pub(crate) mod inbox;
mod info;
mod message;
mod outbox;
pub(crate) mod query;
pub(crate) mod signal;
pub(crate) mod update;
mod versioning;

pub use activity::{ActivityCall, activity, remote_activity};
pub use attributes::set_attributes;
pub use child::{Child, ChildCall, IdPolicy, ParentClosePolicy, child, remote_child};
pub use condition::wait_until;
pub use continuation::continue_as_new;
pub use inbox::Inbox;
pub use info::{Info, info};
pub use message::Message;
pub use outbox::{Draft, Outbox};
pub use query::on_query;
pub use signal::{send_signal, signal, try_signal};
pub use update::{on_update, on_validated_update};
pub use versioning::{patched, side_effect};
