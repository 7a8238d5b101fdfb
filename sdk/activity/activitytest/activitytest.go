// Package activitytest lets a plain `go test` call an activity's function, of either kind.
// It needs no server and no sandbox.
package activitytest

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/reprise-engine/reprise/sdk/internal/codec"
	"github.com/reprise-engine/reprise/sdk/internal/guest"
	"github.com/reprise-engine/reprise/wasm/abi"
)

// Attempt is what package activity tells the function. Set its fields before the call.
type Attempt struct {
	// Key and WorkflowID are made from the test's name, and Number is 1.
	Key, WorkflowID string
	Number          int
	// Env and Secrets are empty. A secret that is left out gives an error of type "not_found".
	Env, Secrets map[string]string
	// LastHeartbeat is what activity.LastHeartbeat decodes, unless it is nil.
	LastHeartbeat any

	t testing.TB

	mu         sync.Mutex // guards the rest
	heartbeats []json.RawMessage
	chunks     map[string][]json.RawMessage
}

// New returns the first attempt of a step.
func New(t testing.TB) *Attempt {
	return &Attempt{
		Key: t.Name() + "-1", WorkflowID: t.Name(), Number: 1, Env: map[string]string{}, Secrets: map[string]string{},
		t: t, chunks: map[string][]json.RawMessage{},
	}
}

// Context returns the context to call the function with. It ends with the test.
// To try a cancellation, make another from it and cancel that.
func (a *Attempt) Context() context.Context { return guest.WithAttempt(a.t.Context(), services{a}) }

// Heartbeats returns the details of each heartbeat so far, as JSON.
func (a *Attempt) Heartbeats() []json.RawMessage {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.heartbeats)
}

// Chunks returns what has been emitted to a stream so far, as JSON.
func (a *Attempt) Chunks(stream string) []json.RawMessage {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.chunks[stream])
}

// services keeps the methods of guest.Services out of Attempt's own.
type services struct{ *Attempt }

func (s services) Info() *abi.AttemptInfo {
	last, err := codec.Marshal(s.LastHeartbeat)
	if err != nil {
		s.t.Errorf("activitytest: LastHeartbeat cannot be encoded: %v", err)
	}
	return &abi.AttemptInfo{WorkflowID: s.WorkflowID, Key: s.Key, Attempt: int64(s.Number), Env: s.Env, Heartbeat: last}
}

func (s services) Secret(name string) (string, error) {
	value, set := s.Secrets[name]
	if !set {
		return "", &guest.Error{Type: abi.ErrorNotFound, Message: fmt.Sprintf("the test has not set the secret %q", name)}
	}
	return value, nil
}

func (s services) Heartbeat(ctx context.Context, details []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.heartbeats = append(s.heartbeats, details)
	return guest.ContextError(ctx)
}

func (s services) Emit(stream string, chunk []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.chunks[stream] = append(s.chunks[stream], chunk)
	return nil
}
