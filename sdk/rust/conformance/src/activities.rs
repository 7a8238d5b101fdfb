use std::time::Duration;

use reprise::activity::{self, http::Request};
use reprise::{Error, Result};
use serde_json::{Value, json};

pub async fn echo(value: Value) -> Result<Value> {
    Ok(value)
}

pub async fn flaky(n: u32) -> Result<u32> {
    match activity::info().attempt {
        attempt if attempt < n => Err(Error::new("flaky", format!("attempt {attempt}"))),
        attempt => Ok(attempt),
    }
}

pub async fn reach(url: String) -> Result<Value> {
    activity::heartbeat(())?;
    activity::emit("out", "chunk")?;
    let response = Request::new("POST", &url).header("X-Key", &activity::info().key).body("ping").send().await?;
    Ok(json!({
        "status": response.status,
        "body": response.text().await?,
        "env": activity::env("GREETING"),
        "secret": activity::secret("key")?,
    }))
}

pub async fn stall(_: ()) -> Result<()> {
    activity::emit("out", "stalling")?;
    reprise::sleep(Duration::from_secs(3600)).await
}
