// Package wasm carries the source of package abi, which the Go guest SDK
// imports and `reprise init` therefore writes into a new project.
//
// The package is exported for the command line. Its API is not promised to stay as it is.
package wasm

import "embed"

// ABISource holds package abi, with its tests.
//
//go:embed abi/*.go
var ABISource embed.FS
