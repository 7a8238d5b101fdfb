package bunstore

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/reprise-engine/reprise/plugins/store"
)

const (
	// maxContention is how long Retry waits for other transactions to make way.
	maxContention = 30 * time.Second
	// maxLosses is more than a pool holds, since all its connections can break
	// at once.
	maxLosses = 16
)

// errRaced means that another host inserted a row after this one had found it
// absent. The next try will see the row.
var errRaced = errors.New("another host wrote the row first")

// Retry calls try until it ends with anything but a Contended or Lost error. It
// gives up when ctx ends, or with store.ErrUnavailable after 30 seconds or 16
// lost connections. It wraps Unavailable errors in store.ErrUnavailable too.
func Retry(ctx context.Context, d Dialect, try func() error) error {
	deadline := time.Now().Add(maxContention)
	for losses := 0; ; {
		err := try()
		if err == nil {
			return nil
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		switch classify(d, err) {
		case Contended:
			if time.Now().After(deadline) {
				return fmt.Errorf("%w: another process has kept the database to itself for %s", store.ErrUnavailable, maxContention)
			}
			// The pause does not grow: a waiter that backed off would starve
			// behind a busy writer, which leaves only short gaps.
			time.Sleep(rand.N(time.Millisecond))
		case Lost:
			if losses++; losses == maxLosses {
				return fmt.Errorf("%w: connections to the database keep breaking: %w", store.ErrUnavailable, err)
			}
			time.Sleep(rand.N(time.Duration(losses) * time.Millisecond))
		case Unavailable:
			return fmt.Errorf("%w: %w", store.ErrUnavailable, err)
		default:
			return err
		}
	}
}

// classify adds the store's own errors to those that the dialect knows.
func classify(d Dialect, err error) Fault {
	switch {
	case errors.Is(err, errRaced):
		return Contended
	case errors.Is(err, errTooLarge):
		return Refused
	case errors.Is(err, errSilent):
		return Unavailable
	default:
		return d.Classify(err)
	}
}
