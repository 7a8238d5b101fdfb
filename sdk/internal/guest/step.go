package guest

import (
	"context"
	"fmt"
	"strconv"

	"github.com/reprise-engine/reprise/wasm/abi"
)

// A Step is work that the host does, and whose outcome comes as a later event.
type Step struct {
	ID int64
	// Done is closed once Result and Err are set.
	Done   chan struct{}
	Result []byte
	Err    error

	// OnStart, if set, is given the body of each event that says a child has started.
	OnStart  func(body []byte)
	stopping bool
}

var openSteps = map[int64]*Step{}

func init() {
	Handle(abi.KindStepDone, func(e abi.Event) { openSteps[e.Step].Settle(e.Body, nil) })
	Handle(abi.KindStepFailed, func(e abi.Event) {
		err := DecodeError(e.Body)
		err.step = e.Step
		openSteps[e.Step].Settle(nil, err)
	})
	Handle(abi.KindChildStarted, func(e abi.Event) {
		if s := openSteps[e.Step]; s != nil && s.OnStart != nil {
			s.OnStart(e.Body)
		}
	})
}

// StartStep calls a host function whose reply is a step.
func StartStep(fn abi.Func, head any, body []byte) (*Step, error) {
	reply, err := Call(fn, head, body)
	if err != nil {
		return nil, err
	}
	id, err := strconv.ParseInt(string(reply), 10, 64)
	if err != nil {
		return nil, fmt.Errorf("the host's reply to %s is not a step: %w", fn, err)
	}
	s := &Step{ID: id, Done: make(chan struct{})}
	openSteps[id] = s
	return s, nil
}

// Open reports whether s still has no outcome. A nil step is not open.
func (s *Step) Open() bool { return s != nil && openSteps[s.ID] == s }

// Stop asks the host, once, to cancel a workflow's step that is open.
func (s *Step) Stop() {
	if s.Open() && !s.stopping {
		s.stopping = true
		// The outcome comes whether or not the host can stop the step.
		_, _ = Call(abi.FuncCancelStep, &abi.Step{Step: s.ID}, nil)
	}
}

// TimedOut returns the error of a step that was stopped by its context's deadline.
func (s *Step) TimedOut() error {
	return &Error{Type: abi.ErrorTimeout, Message: context.DeadlineExceeded.Error(), step: s.ID}
}

// Settle gives s its outcome, if it is open.
func (s *Step) Settle(result []byte, err error) {
	if s.Open() {
		delete(openSteps, s.ID)
		s.Result, s.Err = result, err
		close(s.Done)
	}
}
