package worker

import (
	"context"
	"fmt"

	"github.com/reprise-engine/reprise/sdk/internal/codec"
	"github.com/reprise-engine/reprise/wasm/abi"
)

type attemptKey struct{}

// Key returns a string that is the same on every attempt of this step, and
// differs between steps. Pass it on as an idempotency key.
func Key(ctx context.Context) string { return mustAttempt(ctx, "worker.Key").Key }

// Attempt returns the number of this attempt, counting from 1.
func Attempt(ctx context.Context) int { return mustAttempt(ctx, "worker.Attempt").Attempt }

// Heartbeat tells the server that the attempt is making progress, which an
// activity with a heartbeat time-out must do. The lease is renewed without it.
// The details, which may be nil, are kept for [LastHeartbeat].
//
// Each call is a request. If the server is out of reach, the heartbeat is sent
// later and there is no error. Once ctx has ended, or the reply ends it, the
// error is ctx.Err().
func Heartbeat(ctx context.Context, details any) error {
	a, err := attemptOf(ctx, "worker.Heartbeat")
	if err != nil {
		return err
	}
	data, err := codec.Marshal(details)
	if err != nil {
		return fmt.Errorf("encode the heartbeat's details: %w", err)
	}
	if err := a.heartbeat(ctx, data); refusalOf(err).status != 0 && ctx.Err() == nil {
		return fmt.Errorf("send a heartbeat: %w", err)
	}
	return ctx.Err()
}

// LastHeartbeat decodes the details of the last heartbeat of an earlier attempt
// into the value that details points to, so that this one can go on from there.
// If there were none, it leaves that value alone and returns false.
func LastHeartbeat(ctx context.Context, details any) (found bool, err error) {
	a, err := attemptOf(ctx, "worker.LastHeartbeat")
	if err != nil {
		return false, err
	}
	if len(a.HeartbeatDetails) == 0 || string(a.HeartbeatDetails) == "null" {
		return false, nil
	}
	if err := codec.Unmarshal(a.HeartbeatDetails, details); err != nil {
		return false, fmt.Errorf("the last heartbeat does not fit: %w", err)
	}
	return true, nil
}

func attemptOf(ctx context.Context, caller string) (*attempt, error) {
	if a, ok := ctx.Value(attemptKey{}).(*attempt); ok {
		return a, nil
	}
	return nil, final(abi.ErrorWrongContext, fmt.Errorf("%s needs the context of an activity that a worker runs", caller))
}

func mustAttempt(ctx context.Context, caller string) *attempt {
	a, err := attemptOf(ctx, caller)
	if err != nil {
		panic(err)
	}
	return a
}
