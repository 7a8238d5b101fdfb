// Package sdk carries the source of the Go SDK, which `reprise init`
// writes into a new project. The SDK itself is in the folders below.
//
// The package is exported for the command line. Its API is not promised to stay as it is.
package sdk

import "embed"

// GuestSource holds the packages that run inside the sandbox, without their
// tests. The files are listed because a pattern cannot leave tests out.
//
//go:embed workflow/activity.go workflow/await.go workflow/backlog.go workflow/child.go workflow/continue.go
//go:embed workflow/error.go workflow/inbox.go workflow/inboxstate.go workflow/info.go workflow/log.go
//go:embed workflow/message.go workflow/option.go workflow/outbox.go workflow/patched.go workflow/query.go
//go:embed workflow/run.go workflow/sendsignal.go workflow/sideeffect.go workflow/signal.go workflow/sleep.go
//go:embed workflow/attributes.go workflow/bytes.go workflow/step.go workflow/update.go workflow/workflow.go
//go:embed activity/activity.go
//go:embed activity/activityhttp/client.go activity/activityhttp/exchange.go
//go:embed internal/codec/args.go internal/codec/codec.go internal/codec/explain.go internal/codec/numbers.go
//go:embed internal/codec/scalars.go internal/codec/standins.go internal/codec/walk.go internal/codec/warm.go
//go:embed internal/guest/abi_native.go internal/guest/abi_wasip1.go internal/guest/answer.go
//go:embed internal/guest/attempt.go internal/guest/error.go internal/guest/host.go internal/guest/image.go
//go:embed internal/guest/loop.go internal/guest/place.go internal/guest/registry.go
//go:embed internal/guest/runtime_overlay.go internal/guest/runtime_stock.go internal/guest/stack.go
//go:embed internal/guest/step.go
var GuestSource embed.FS

// TestSource holds package workflowtest, and what it imports besides those.
//
//go:embed workflowtest/env.go workflowtest/explain.go workflowtest/explore.go workflowtest/module.go
//go:embed workflowtest/option.go workflowtest/program.go workflowtest/replay.go workflowtest/run.go
//go:embed workflowtest/schedule.go workflowtest/server.go workflowtest/standin.go workflowtest/watch.go
//go:embed workflowtest/world.go
//go:embed client/body.go client/client.go client/deploy.go client/describe.go client/error.go
//go:embed client/eventstream.go client/export.go client/follow.go client/history.go client/inspect.go
//go:embed client/list.go client/messages.go client/option.go client/paged.go client/query.go client/redrive.go
//go:embed client/rehearse.go client/repair.go client/request.go client/result.go client/retry.go
//go:embed client/secret.go client/send.go client/signal.go client/start.go client/startoption.go client/stop.go
//go:embed client/update.go client/upgrade.go client/workers.go client/workflow.go
//go:embed client/limits.go client/runs.go client/namespaces.go client/schedules.go client/tokens.go
//go:embed client/types.go internal/endpoint/endpoint.go api/*.go
var TestSource embed.FS
