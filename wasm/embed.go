// Package wasm carries the source of package abi, which the Go guest SDK
// imports and `reprise init` therefore writes into a new project.
//
// The package is exported for the command line. Its API is not promised to stay as it is.
package wasm

import "embed"

// ABISource holds the packages abi and redact, with their tests.
//
//go:embed abi/*.go redact/*.go
var ABISource embed.FS
