package worker_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net/http"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/sdk/worker"
)

func TestValuesCrossExactly(t *testing.T) {
	t.Parallel()
	serve(t, worker.Config{}, func(_ context.Context, in json.RawMessage) (json.RawMessage, error) { return in, nil })
	const value = `{"z":9223372036854775807,"a":[7.0,"é",null,{"$type":"bytes","base64":"AP8="}]}`
	wantResult(t, start(t, call{Input: json.RawMessage(value)}), value)
}

func TestRetryHasTheSameKeyAndTheLastHeartbeat(t *testing.T) {
	t.Parallel()
	serve(t, worker.Config{}, func(ctx context.Context, _ any) (string, error) {
		var key string
		found, err := worker.LastHeartbeat(ctx, &key)
		if !found {
			return "", errors.Join(err, worker.Heartbeat(ctx, worker.Key(ctx)), errors.New("try again"))
		}
		return fmt.Sprint(worker.Attempt(ctx), key != "" && key == worker.Key(ctx)), nil
	})
	wantResult(t, start(t, call{Attempts: 2}), `"2 true"`)
}

func TestFailuresReachTheWorkflow(t *testing.T) {
	t.Parallel()
	const tooLarge = 5 << 20
	serve(t, worker.Config{Concurrency: 1}, func(ctx context.Context, how string) (any, error) {
		switch how {
		case "typed":
			return nil, fmt.Errorf("attempt %d: %w", worker.Attempt(ctx), &worker.Error{Type: "no_stock", NonRetryable: true, Details: []byte(`{"left":0}`)})
		case "bad details":
			return nil, &worker.Error{Type: "odd", Message: "m", Details: []byte("{")}
		case "large details":
			return nil, &worker.Error{Type: "odd", Message: "m", Details: []byte(`"` + strings.Repeat("x", tooLarge) + `"`)}
		case "panic":
			panic(fmt.Sprint("attempt ", worker.Attempt(ctx)))
		case "exit":
			runtime.Goexit()
		case "uint64":
			return uint64(math.MaxUint64), nil
		case "large":
			return strings.Repeat("x", tooLarge), nil
		case "over a request":
			return strings.Repeat("x", 4*tooLarge), nil
		}
		return math.NaN(), nil
	})
	for input, want := range map[any]worker.Error{
		"typed":          {Type: "no_stock", Message: "attempt 1: no_stock", Details: []byte(`{"left":0}`)},
		"bad details":    {Type: "odd", Message: "m (the rest of the error cannot be recorded"},
		"large details":  {Type: "odd", Message: "m"},
		"panic":          {Type: "crashed", Message: "panic: attempt 2"},
		"exit":           {Type: "crashed", Message: "Goexit"},
		"uint64":         {Type: "invalid_argument", Message: "outside int64"},
		"large":          {Message: "max-payload-bytes"},
		"over a request": {Type: "limit_exceeded", Message: "cannot be recorded: the request is"},
		"NaN":            {Type: "invalid_argument", Message: "NaN"},
		7:                {Type: "invalid_input", Message: "want string"},
	} {
		got := endOf(t, start(t, call{Input: input, Attempts: 2})).Error
		if got == nil || want.Type != "" && got.Type != want.Type || !strings.Contains(got.Message, want.Message) ||
			want.Details != nil && string(got.Details) != string(want.Details) {
			t.Errorf("%v: got %#v, want %#v", input, got, want)
		}
	}
}

// In a fan-out, many outcomes are recorded just after the reply that calls them pending.
func TestAPendingOutcomeThatWasRecordedIsNotLogged(t *testing.T) {
	t.Parallel()
	repeated := make(chan struct{}, 1)
	early := proxy(t, func(_ string, _ *http.Response, body *[]byte) error {
		*body = bytes.ReplaceAll(*body, []byte(`"status":"recorded"`), []byte(`"status":"pending"`))
		if bytes.Contains(*body, []byte(`"status":"refused"`)) {
			repeated <- struct{}{}
		}
		return nil
	})
	var log bytes.Buffer
	r := serve(t, worker.Config{Server: early, Logger: slog.New(slog.NewTextHandler(&log, nil))}, func(context.Context, any) (int, error) { return 1, nil })
	wantResult(t, start(t, call{}), "1")
	receive(t, repeated)
	r.stop()
	if must(t, r.wait()); strings.Contains(log.String(), "attempt") {
		t.Errorf("it logged:\n%s", &log)
	}
}

// The activity sends no heartbeats, so only the renewals can bring the news.
func TestCancellationEndsTheContext(t *testing.T) {
	t.Parallel()
	began, after := make(chan struct{}, 1), make(chan error, 1)
	serve(t, worker.Config{}, func(ctx context.Context, _ any) (any, error) {
		began <- struct{}{}
		<-ctx.Done()
		after <- worker.Heartbeat(ctx, nil)
		return nil, ctx.Err()
	})
	w := start(t, call{})
	receive(t, began)
	must(t, w.Cancel(t.Context(), ""))
	if err := receive(t, after); !errors.Is(err, context.Canceled) {
		t.Errorf("a later heartbeat returned %v", err)
	}
	if e := endOf(t, w); e.Error == nil || e.Error.Type != "cancelled" {
		t.Errorf("the activity ended with %#v", e.Error)
	}
}

func TestHeartbeatSaysThatTheRunIsOver(t *testing.T) {
	t.Parallel()
	began, terminated, after := make(chan struct{}, 1), make(chan struct{}), make(chan error, 1)
	serve(t, worker.Config{}, func(ctx context.Context, _ any) (any, error) {
		began <- struct{}{}
		<-terminated
		after <- worker.Heartbeat(ctx, 1)
		return nil, nil
	})
	w := start(t, call{})
	receive(t, began)
	must(t, w.Terminate(t.Context(), ""))
	close(terminated)
	if err := receive(t, after); !errors.Is(err, context.Canceled) {
		t.Errorf("the heartbeat returned %v", err)
	}
}

func TestDeadlineAllowsForTheServersClock(t *testing.T) {
	t.Parallel()
	behind := proxy(t, func(_ string, resp *http.Response, _ *[]byte) error {
		resp.Header.Set("Date", time.Now().Add(-time.Hour).UTC().Format(http.TimeFormat))
		return nil
	})
	for server, want := range map[string]string{serverURL: "5", behind: "6"} {
		r := serve(t, worker.Config{Server: server}, func(ctx context.Context, _ any) (float64, error) {
			deadline, _ := ctx.Deadline()
			return math.Round(time.Until(deadline).Hours()), nil
		})
		wantResult(t, start(t, call{Timeout: 5 * time.Hour}), want)
		r.stop()
		must(t, r.wait())
	}
}

func TestOtherContextsAreRefused(t *testing.T) {
	if e, ok := errors.AsType[*worker.Error](worker.Heartbeat(t.Context(), nil)); !ok || e.Type != "wrong_context" {
		t.Errorf("got %v", e)
	}
}
