// Package sdk carries the source of the SDKs, which `reprise init`
// writes into a new project. The SDKs themselves are in the folders below.
//
// The package is exported for the command line. Its API is not promised to stay as it is.
package sdk

import "embed"

// GoSource holds every Go package below this folder, so a new one needs no line here.
// A pattern cannot leave out their tests.
//
//go:embed */*.go */*/*.go
var GoSource embed.FS

// RustSource holds the Rust crate, without its conformance module and whatever cargo has built.
//
//go:embed rust/Cargo.toml rust/Cargo.lock rust/src/*.rs rust/src/activity/*.rs rust/src/workflow/*.rs
var RustSource embed.FS

// TypeScriptSource holds the TypeScript SDK and its build scripts, under the
// folder typescript. No pattern names a folder, which could hold node_modules.
//
//go:embed typescript/package.json typescript/src/*.ts typescript/src/internal/*.ts typescript/src/web/*.ts
//go:embed typescript/build/*.mjs typescript/build/glue.wat typescript/build/package.json typescript/build/package-lock.json
var TypeScriptSource embed.FS

// CHeader is the whole of the SDK for C and C++.
//
//go:embed c/reprise.h
var CHeader string
