package guest

import (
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
}

var openSteps = map[int64]*Step{}

func init() {
	Handle(abi.KindStepDone, func(e abi.Event) { openSteps[e.Step].Settle(e.Body, nil) })
	Handle(abi.KindStepFailed, func(e abi.Event) { openSteps[e.Step].Settle(nil, DecodeError(e.Body)) })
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

// Settle gives s its outcome, if it is open.
func (s *Step) Settle(result []byte, err error) {
	if s.Open() {
		delete(openSteps, s.ID)
		s.Result, s.Err = result, err
		close(s.Done)
	}
}
