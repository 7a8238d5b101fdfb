package sdk

import "embed"

// RustSource holds the Rust crate, without its conformance module and whatever cargo has built.
//
//go:embed rust/Cargo.toml rust/Cargo.lock rust/src/*.rs rust/src/activity/*.rs rust/src/workflow/*.rs
var RustSource embed.FS
