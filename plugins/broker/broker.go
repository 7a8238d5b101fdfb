// Package broker is the contract between a host and a broker, which wakes
// hosts when something that they wait for has changed, and keeps short-lived
// records for them.
//
// A broker holds nothing whose loss could lose or double work. It may drop,
// repeat or reorder notices: a host that misses one finds the change at its
// next sweep of the store. It may also lose all its records at any time, so
// they need no durability. Two or three calls on records are made for each
// poll by a worker, so they should be cheap.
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
	// Listen calls onNotice for each notice, one at a time, until ctx ends or
	// the broker fails, and returns why. The first call has an empty notice
	// and means that later announcements will be heard. An empty notice after
	// that means that some may have been missed.
	Listen(ctx context.Context, onNotice func(Notice)) error
	// Remember stores r if the live version of r.Key at now is expect: Absent,
	// Any or a version. The comparison and the write are one step for all hosts.
	// It returns the record as it then stands, as Recall would: r if it stored
	// a live one, and if it stored nothing, one whose version is not expect.
	// Storing a record that has already expired makes its key absent.
	//
	// If expect is Absent it also retires RetiredAtOnce records that have
	// expired at now, or all if there are fewer, whether or not it stores r.
	// It may pass over those that another call is using. No other call retires any.
	//
	// A key or data that is too long, a version that is not positive or an
	// expect below Any is an error that does not wrap ErrUnavailable, and
	// changes nothing. After any other error, r may or may not have been stored.
	//
	// No lock or transaction outlasts the call or is held while it pauses. It
	// retries briefly after a deadlock or a wait for a lock, and then returns
	// an error that wraps ErrUnavailable.
	Remember(ctx context.Context, r Record, expect, now int64) (current Record, stored bool, err error)
	// Recall returns the record that is live under key at now. If there is
	// none, the result has only its Key set, and so its Version is Absent. It
	// sees every Remember that has returned, on any host, and changes nothing.
	// A key that is too long is an error, as for Remember.
	Recall(ctx context.Context, key string, now int64) (Record, error)
	// CountRecords returns how many records are kept, those that have expired
	// but are not yet retired included. It is for tests and statistics, and
	// need not be cheap.
	CountRecords(ctx context.Context) (int64, error)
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
// down or short of locks, or the plugin is restarting.
var ErrUnavailable = errors.New("the broker is unavailable")
