package workers

import (
	"context"
	"testing"

	"github.com/reprise-engine/reprise/plugins/broker"
)

type downBroker struct{ broker.Broker }

func (downBroker) Remember(context.Context, broker.Record, int64, int64) (broker.Record, bool, error) {
	return broker.Record{}, false, broker.ErrUnavailable
}

func (downBroker) Recall(context.Context, string, int64) (broker.Record, error) {
	return broker.Record{}, broker.ErrUnavailable
}

func TestACallerThatHasGoneIsNoFailureOfTheBroker(t *testing.T) {
	gone, cancel := context.WithCancel(t.Context())
	cancel()
	for ctx, want := range map[context.Context]int{t.Context(): 2, gone: 0} {
		failures := 0
		book := pollRecords{broker: downBroker{}, now: func() int64 { return 0 }, failed: func(error) { failures++ }}
		book.end(ctx, pollRequest{}, stateOpen, 0)
		if book.state(ctx, pollRequest{}); failures != want {
			t.Errorf("with the context's error %v: got %d failures, want %d", ctx.Err(), failures, want)
		}
	}
}
