//! Workflows for what the conformance suite does not reach.

use std::collections::BTreeMap;

use reprise::{Either, Error, Result, select, spawn, workflow};
use serde::{Deserialize, Serialize};

reprise::register! {
    workflows: [payments, measure, background],
}

#[derive(Deserialize)]
struct Payment {
    cents: i64,
}

/// Listens for payments from the first "go", loses a race for one, and reads them after the second.
async fn payments(_: ()) -> Result<Vec<i64>> {
    workflow::signal::<()>("go").await?;
    let won = select(workflow::signal::<Payment>("pay"), async {}).await;
    assert!(matches!(won, Either::Right(())));
    workflow::signal::<()>("go").await?;
    Ok(std::iter::from_fn(|| workflow::try_signal("pay")).map(|payment: Payment| payment.cents).collect())
}

#[derive(Serialize)]
struct Reading {
    note: Option<String>,
    means: BTreeMap<&'static str, Vec<f64>>,
}

async fn measure(count: f64) -> Result<Reading> {
    Ok(Reading { note: None, means: BTreeMap::from([("june", vec![1.0 / count])]) })
}

async fn background(_: ()) -> Result<()> {
    let fail = async |message: &str| Err::<(), _>(Error::new("broken", message));
    spawn(fail("nobody hears this"));
    assert!(spawn(fail("this is handled")).await.is_err());
    workflow::signal("never").await
}
