package plugincheck

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/cases"
	"github.com/reprise-engine/reprise/plugins/broker"
	"github.com/reprise-engine/reprise/plugins/brokertest"
	"github.com/reprise-engine/reprise/plugins/rpc"
)

// crossingTimeout is how long a notice has to get from one process to another.
const crossingTimeout = 5 * time.Second

func brokerSuite(ctx context.Context, p rpc.Plugin) (Suite, error) {
	joins, err := joinsProcesses(ctx, p)
	if err != nil {
		return Suite{}, err
	}
	suite, listed := Suite{Kind: "broker"}, brokertest.Cases()
	if joins {
		listed = slices.Concat(listed, brokertest.SharedCases())
	} else {
		suite.Caveat = "A notice did not pass from one process to another, so the broker is checked as one for a single host"
	}
	for _, c := range listed {
		suite.Cases = append(suite.Cases, cases.New(c.Name, func(t *cases.Trial) {
			c.Run(t, orFail(t, func() (broker.Broker, error) { return launch(t, rpc.LaunchBroker, p) }))
		}))
	}
	return suite, ctx.Err()
}

func joinsProcesses(ctx context.Context, p rpc.Plugin) (heard bool, err error) {
	listener, err := rpc.LaunchBroker(ctx, p)
	if err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, listener.Close()) }()
	sender, err := rpc.LaunchBroker(ctx, p)
	if err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, sender.Close()) }()

	ctx, cancel := context.WithTimeout(ctx, crossingTimeout)
	defer cancel()
	// The cases judge any errors here.
	_ = listener.Listen(ctx, func(n broker.Notice) {
		if len(n.Topics) == 0 {
			_ = sender.Announce(ctx, broker.Notice{From: "plugin check", Topics: []string{"hello"}})
			return
		}
		heard = true
		cancel()
	})
	return heard, nil
}
