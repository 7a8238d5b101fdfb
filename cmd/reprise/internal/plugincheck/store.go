package plugincheck

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/cases"
	"github.com/reprise-engine/reprise/cmd/reprise/internal/storecopy"
	"github.com/reprise-engine/reprise/plugins/rpc"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/plugins/storetest"
)

// secondOpenTimeout is how long a second process has to open the store, since one that waits for a lock may never say so.
const secondOpenTimeout = 5 * time.Second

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
	suite, exclusive := Suite{Kind: "store"}, openSecond(ctx, p)
	if exclusive != nil {
		suite.Caveat = fmt.Sprintf("A second process cannot open the store, so all connections share one process: %v", exclusive)
	}
	for _, c := range storetest.Cases() {
		suite.Cases = append(suite.Cases, cases.New(c.Name, func(t *cases.Trial) {
			connect := func() (store.Store, error) { return launch(t, rpc.LaunchStore, p) }
			if exclusive != nil {
				connect = storetest.Shared(connect)
			}
			c.Run(t, orFail(t, connect))
		}))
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
