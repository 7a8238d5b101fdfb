// Package sdk carries the source of the Go guest SDK, which `reprise init`
// writes into a new project. The SDK itself is in the folders below.
package sdk

import "embed"

// GuestSource holds the packages that run inside the sandbox, without their
// tests. The files are listed because a pattern cannot leave tests out.
//
//go:embed workflow/activity.go workflow/error.go workflow/info.go workflow/log.go
//go:embed workflow/option.go workflow/signal.go workflow/sleep.go workflow/step.go
//go:embed workflow/workflow.go
//go:embed activity/activity.go
//go:embed activity/activityhttp/client.go activity/activityhttp/exchange.go
//go:embed internal/codec/args.go internal/codec/codec.go internal/codec/explain.go internal/codec/numbers.go
//go:embed internal/codec/standins.go internal/codec/walk.go internal/codec/warm.go
//go:embed internal/guest/abi_native.go internal/guest/abi_wasip1.go internal/guest/attempt.go internal/guest/error.go
//go:embed internal/guest/host.go internal/guest/image.go internal/guest/loop.go internal/guest/place.go
//go:embed internal/guest/registry.go internal/guest/runtime_overlay.go internal/guest/runtime_stock.go internal/guest/step.go
var GuestSource embed.FS
