// Package worker runs activities in a process of your own, for work that needs a real machine.
//
// A project's native activities need only [Main]. [New] makes a worker that is apart from any
// module, whose activities workflows call with workflow.RemoteActivity. Their values must be
// ones that Avro can hold, which has no integers outside int64 and no text but UTF-8. For
// binary data that another language is to read, use workflow.Bytes.
//
// An activity runs at least once, so give activity.Key to whatever must act only once.
package worker

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/reprise-engine/reprise/sdk/internal/guest"
	"github.com/reprise-engine/reprise/wasm/abi"
)

// Config says where a worker gets its tasks. Every field may be left out.
type Config struct {
	// Server is a URL, or a bare HOST:PORT for plain HTTP. The default is http://127.0.0.1:7420.
	Server string
	// Token is the bearer token, for a server that has one.
	Token string
	// Namespace is the server's default one if empty.
	Namespace string
	// Queue is the task queue to poll, "default" if empty.
	Queue string
	// ID names the worker, and is a new one if empty. A worker that starts with
	// the ID of another replaces it, which frees that one's tasks at once.
	ID string
	// BuildID names the version of the worker's code.
	BuildID string
	// Concurrency is the most attempts that run at once, 10 if zero.
	Concurrency int
	// Grace is how long running attempts get to finish at shutdown: 10 s if
	// zero, and no time if negative.
	Grace time.Duration
	// Logger is slog.Default() if nil.
	Logger *slog.Logger
}

// Worker is a set of activities and the queue that they serve. Get one from [New].
type Worker struct {
	config Config
	// nativeTo has the project's workflow types, if the activities are its native ones.
	nativeTo []string

	mu         sync.Mutex // guards the rest, which is fixed once started is set
	started    bool
	activities map[string]guest.NativeFunc
}

// New returns a worker with no activities. [Worker.Run] checks c.
func New(c Config) *Worker { return &Worker{config: c, activities: map[string]guest.NativeFunc{}} }

// Activity adds an activity to w. It panics if the name is blank or taken, or
// if Run has been called.
//
// fn gets the call's one argument, or the zero value if there is none.
// An error or a panic fails the attempt. An input that does not fit In, or a
// result that cannot be sent, fails the activity with no retry.
//
// fn's context has the attempt's deadline. It ends early if the activity is
// cancelled, if the attempt has lost its lease, or when the worker's Grace is
// over; context.Cause says which. To accept a cancellation, return ctx.Err().
func Activity[In, Out any](w *Worker, name string, fn func(context.Context, In) (Out, error)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case strings.TrimSpace(name) == "":
		panic("reprise: the name of an activity is blank")
	case w.activities[name] != nil:
		panic("reprise: the worker already has an activity " + name)
	case w.started:
		panic("reprise: activity " + name + " was added after Run")
	}
	call := guest.AsNative(name, fn)
	w.activities[name] = func(ctx context.Context, args []byte) ([]byte, error) {
		var given [2]json.RawMessage
		if json.Unmarshal(args, &given) == nil && given[1] != nil {
			return nil, guest.Final(abi.ErrorInvalidInput, fmt.Errorf("activity %q takes one argument, and was given several", name))
		}
		return call(ctx, args)
	}
}
