//! These play the services that a real shop would call with `activity::http`, passing
//! `activity::info().key` so that a repeated attempt acts once.

use reprise::{Error, Result, activity, log};

use crate::Order;

pub async fn charge(_: Order) -> Result<String> {
    if activity::info().attempt == 1 {
        return Err(Error::new("", "the payment service is busy")); // so that you see a retry
    }
    Ok("PAY-1042".into())
}

pub async fn refund(payment: String) -> Result<()> {
    log!("refunded payment={payment}");
    Ok(())
}

pub async fn reserve(_: Order) -> Result<String> {
    Ok("RES-2077".into())
}

pub async fn release(reservation: String) -> Result<()> {
    log!("released reservation={reservation}");
    Ok(())
}

pub async fn ship(order: Order) -> Result<String> {
    if order.fail_shipping {
        return Err(Error::new("undeliverable", format!("no carrier will take the {}", order.item)).non_retryable());
    }
    Ok("TRK-3319".into())
}
