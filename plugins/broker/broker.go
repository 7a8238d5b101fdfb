// Package broker is the contract between a host and a broker, which wakes
// hosts when something that they wait for has changed.
//
// A broker holds nothing whose loss could lose or double work. It may drop,
// repeat or reorder notices: a host that misses one finds the change at its
// next sweep of the store.
package broker

import (
	"context"
	"errors"
)

// Broker is a broker backend. Its methods are safe for concurrent use.
type Broker interface {
	// Announce passes a notice to every listener on every host, the sender's
	// included. It does not wait for them, and a slow listener holds up no one.
	Announce(ctx context.Context, n Notice) error
	// Listen calls deliver for each notice, one at a time, until ctx ends or
	// the broker fails, and returns why. The first call has an empty notice
	// and means that later announcements will be heard. An empty notice after
	// that means that some may have been missed.
	Listen(ctx context.Context, deliver func(Notice)) error
	// Ping returns nil if the broker can serve, and otherwise says why not.
	Ping(ctx context.Context) error
	// Close ends every Listen and releases the broker's connections.
	Close() error
}

// Notice says that things have changed. A broker may split it into several.
type Notice struct {
	// From names the host that sent it.
	From string
	// Topics are arbitrary bytes, at most MaxTopicBytes each, as is From.
	Topics []string
}

// MaxTopicBytes is the longest topic that a host sends.
const MaxTopicBytes = 128

// ErrUnavailable is wrapped by errors that may pass: the broker's server is
// down, or the plugin is restarting.
var ErrUnavailable = errors.New("the broker is unavailable")
