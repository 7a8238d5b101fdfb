// Package plugincheck runs the conformance cases against a plugin's executable.
package plugincheck

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/storecopy"
	"github.com/reprise-engine/reprise/plugins/broker"
	"github.com/reprise-engine/reprise/plugins/brokertest"
	"github.com/reprise-engine/reprise/plugins/rpc"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/plugins/storetest"
)

// secondOpenTimeout is how long a second process has to open the store, since one that waits for a lock may never say so.
const secondOpenTimeout = 5 * time.Second

// Suite is the cases for one plugin.
type Suite struct {
	// Kind is "store" or "broker".
	Kind  string
	Cases []Case
	// Exclusive, if set, is why a second process could not open the store. All connections then share one.
	Exclusive error
}

// Prepare finds which kind the plugin is, and that it can open its URL. It refuses a store that is not empty.
func Prepare(ctx context.Context, p rpc.Plugin) (Suite, error) {
	switch isBroker, err := rpc.IsBroker(ctx, p); {
	case err != nil:
		return Suite{}, err
	case isBroker:
		return brokerSuite(ctx, p)
	default:
		return storeSuite(ctx, p)
	}
}

func brokerSuite(ctx context.Context, p rpc.Plugin) (Suite, error) {
	first, err := rpc.LaunchBroker(ctx, p)
	if err != nil {
		return Suite{}, err
	}
	suite := Suite{Kind: "broker"}
	for _, c := range brokertest.Cases() {
		suite.Cases = append(suite.Cases, Case{c.Name, func(t *trial) {
			connect := func() (broker.Broker, error) { return launch(t, rpc.LaunchBroker, p) }
			c.Run(t, orFail(t, connect))
		}})
	}
	return suite, first.Close()
}

func storeSuite(ctx context.Context, p rpc.Plugin) (_ Suite, err error) {
	first, err := rpc.LaunchStore(ctx, p)
	if err != nil {
		return Suite{}, err
	}
	defer func() { err = errors.Join(err, first.Close()) }()
	if empty, err := storecopy.IsEmpty(ctx, first); err != nil {
		return Suite{}, fmt.Errorf("read the store: %w", err)
	} else if !empty {
		return Suite{}, errors.New("the store is not empty, and the cases would leave their rows in it: give the URL of a new one")
	}
	suite := Suite{Kind: "store", Exclusive: openSecond(ctx, p)}
	for _, c := range storetest.Cases() {
		suite.Cases = append(suite.Cases, Case{c.Name, func(t *trial) {
			connect := func() (store.Store, error) { return launch(t, rpc.LaunchStore, p) }
			if suite.Exclusive != nil {
				connect = storetest.Shared(connect)
			}
			c.Run(t, orFail(t, connect))
		}})
	}
	return suite, ctx.Err()
}

func openSecond(ctx context.Context, p rpc.Plugin) error {
	ctx, cancel := context.WithTimeout(ctx, secondOpenTimeout)
	defer cancel()
	second, err := rpc.LaunchStore(ctx, p)
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("it was still waiting after %s", secondOpenTimeout)
	} else if err != nil {
		return err
	}
	_ = second.Close() // The cases judge that.
	return nil
}

// launch starts a process that ends with the case at the latest, which frees a case that hangs.
func launch[B interface{ Close() error }](t *trial, start func(context.Context, rpc.Plugin) (B, error), p rpc.Plugin) (B, error) {
	backend, err := start(t.ctx, p)
	if err == nil {
		t.closers.Go(func() {
			<-t.ctx.Done()
			_ = backend.Close()
		})
	}
	return backend, err
}

func orFail[B any](t *trial, connect func() (B, error)) func() B {
	return func() B {
		backend, err := connect()
		if err != nil {
			t.Fatalf("connect: %v", err)
		}
		return backend
	}
}
