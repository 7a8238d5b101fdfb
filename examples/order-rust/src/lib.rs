//! A saga: it charges a card and reserves stock at the same time, waits a moment, and ships. If a
//! step fails, it undoes those that succeeded.
//!
//! ```sh
//! reprise run ./examples/order-rust
//! reprise run ./examples/order-rust --input '{"fail_shipping": true}'
//! ```

mod activities;

use std::time::Duration;

use activities::{charge, refund, release, reserve, ship};
use reprise::workflow::activity;
use reprise::{Error, Result, join, shield, sleep};
use serde::{Deserialize, Serialize};

reprise::register! {
    workflows: [order],
    activities: [charge, refund, reserve, release, ship],
}

/// The workflow's input. Every field may be left out.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default)]
struct Order {
    item: String,
    fail_shipping: bool,
}

#[derive(Serialize)]
struct Receipt {
    item: String,
    payment: String,
    reservation: String,
    tracking: String,
}

async fn order(mut order: Order) -> Result<Receipt> {
    if order.item.is_empty() {
        order.item = "teapot".into();
    }
    let charging = activity(charge, order.clone()).backoff(Duration::from_millis(200), Duration::from_secs(60));
    let (payment, reservation) = join(charging, activity(reserve, order.clone())).await;

    let fulfilment = async {
        let (payment, reservation) = (payment.clone()?, reservation.clone()?);
        // Time for the customer to cancel. A day would cost the host no more.
        sleep(Duration::from_millis(500)).await?;
        let tracking = activity(ship, order.clone()).await?;
        Ok(Receipt { item: order.item, payment, reservation, tracking })
    };
    match fulfilment.await {
        Ok(receipt) => Ok(receipt),
        // The shield lets this run even if the run was cancelled.
        Err(cause) => Err(shield(compensate(payment.ok(), reservation.ok(), cause)).await),
    }
}

async fn compensate(payment: Option<String>, reservation: Option<String>, cause: Error) -> Error {
    let mut undone = Ok(());
    if let Some(reservation) = reservation {
        undone = activity(release, reservation).await;
    }
    if let Some(payment) = payment {
        undone = undone.and(activity(refund, payment).await);
    }
    match undone {
        Ok(()) => cause.context("the order was undone"),
        Err(error) => cause.context(format!("undoing the order failed ({error}) after")),
    }
}
