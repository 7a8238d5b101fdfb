// Package rpc runs a store or a broker in a process of its own, with
// hashicorp/go-plugin over gRPC. A plugin's main calls ServeStore or
// ServeBroker, and a host calls LaunchStore or LaunchBroker. The protocol is in
// plugin.proto.
//
// A plugin lives as long as its host. It ignores interrupts and SIGTERM, so
// that a host that is shutting down can still commit, and exits when the host
// closes it or is gone. One that dies or hangs is started again, with
// back-off, and calls meanwhile fail with the contract's ErrUnavailable.
// docs/plugins.md is the guide for authors.
package rpc

import (
	"cmp"
	"context"
	"log/slog"
	"math"
	"time"

	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	"github.com/reprise-engine/reprise/plugins/broker"
	"github.com/reprise-engine/reprise/plugins/store"
)

// Plugin says how to start a plugin.
type Plugin struct {
	// Path and Args are the executable and its arguments, without its name.
	Path string
	Args []string
	// URL is given to the plugin's open function. It travels over the RPC, so
	// it may hold a password, which is blanked in the plugin's errors and logs.
	URL string
	// SHA256, if set, is the hash in hexadecimal that the executable must have
	// at every start.
	SHA256 string
	// Patience is how long the process may be silent before it is killed and
	// started again. Its backend gets six times as long to return from a call.
	// Zero means 10 s.
	Patience time.Duration
	// KeepTrying makes a launch succeed even if the plugin's open function
	// fails with ErrUnavailable. Calls then fail likewise, until a restart has
	// opened the backend.
	KeepTrying bool
	// Logger gets what the plugin logs or prints, and news of restarts. Nil
	// means slog.Default().
	Logger *slog.Logger

	// reopening is set once the backend has been open.
	reopening bool
}

func (p Plugin) withDefaults() Plugin {
	p.Logger, p.Patience = cmp.Or(p.Logger, slog.Default()), cmp.Or(p.Patience, 10*time.Second)
	return p
}

// ProtocolVersion must be the same in a host and its plugins.
const ProtocolVersion = 1

// A kind is one of the two contracts.
type kind struct {
	name        string
	unavailable error
}

var (
	storeKind  = kind{"store", store.ErrUnavailable}
	brokerKind = kind{"broker", broker.ErrUnavailable}
)

var handshake = plugin.HandshakeConfig{
	ProtocolVersion:  ProtocolVersion,
	MagicCookieKey:   "REPRISE_PLUGIN",
	MagicCookieValue: "d1b7c0a4e95f4c36",
}

const (
	// maxMessageBytes is all that protobuf can hold.
	maxMessageBytes = math.MaxInt32
	// windowBytes fixes gRPC's flow control, which would otherwise ping the
	// other side after each message to size its window.
	windowBytes = 16 << 20
)

// services is the plugin that go-plugin knows of. The host makes its clients
// from the connection, so only the plugin's side does anything.
type services struct {
	plugin.NetRPCUnsupportedPlugin
	served []*grpc.ServiceDesc
}

func (s services) GRPCServer(_ *plugin.GRPCBroker, server *grpc.Server) error {
	for _, service := range s.served {
		server.RegisterService(service, nil)
	}
	return nil
}

func (services) GRPCClient(_ context.Context, _ *plugin.GRPCBroker, conn *grpc.ClientConn) (any, error) {
	return conn, nil
}

const servicesName = "backend"
