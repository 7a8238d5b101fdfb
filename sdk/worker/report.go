//go:build !wasip1

package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/reprise-engine/reprise/sdk/api"
	"github.com/reprise-engine/reprise/sdk/internal/guest"
	"github.com/reprise-engine/reprise/wasm/abi"
)

const (
	// Once busyReports exchanges of outcomes are in flight, the next waits for one of them, up to gatherFor, and so takes more along.
	busyReports = 2
	gatherFor   = 2 * time.Millisecond
	// reportBytes is where an exchange takes no more outcomes along.
	reportBytes = 1 << 20
	// twinWait is how long the repeat of an exchange of outcomes waits for the first try's answer.
	twinWait = time.Second
)

// report is an outcome on its way to the server.
type report struct {
	api.Outcome
	// slot means that the attempt's slot goes with it, as room for the next task.
	slot bool
	// done gets the receipt, or the refusal of a request that had only this outcome.
	done chan reported
}

type reported struct {
	api.OutcomeReceipt
	err error
}

func (r *report) size() int {
	if r.Error != nil {
		return len(r.Error.Message) + len(r.Error.Details)
	}
	return len(r.Result)
}

// sendOutcomes gathers outcomes into exchanges, until working ends.
func (s *session) sendOutcomes() {
	var sending sync.WaitGroup
	defer sending.Wait()
	inFlight := make(chan struct{}, busyReports)
	for {
		var batch []*report
		select {
		case first := <-s.outbox:
			batch = append(batch, first)
		case <-s.working.Done():
			return
		}
		leave := func() { <-inFlight }
		select {
		case inFlight <- struct{}{}:
		case <-time.After(gatherFor):
			leave = func() {}
		}
		for size := batch[0].size(); len(s.outbox) > 0 && size < reportBytes && len(batch) < mostInExchange; {
			batch = append(batch, <-s.outbox)
			size += batch[len(batch)-1].size()
		}
		sending.Go(func() {
			defer leave()
			s.sendBatch(batch)
		})
	}
}

func (s *session) sendBatch(batch []*report) {
	outcomes, room := make([]api.Outcome, len(batch)), 0
	for i, r := range batch {
		outcomes[i] = r.Outcome
		if r.slot {
			room, r.slot = room+1, false
		}
	}
	if room > 0 {
		room = s.widen(room)
	}
	reply, err := s.exchange(s.working, room, twinWait, outcomes)
	if !refusalOf(err).ofContent() {
		s.fail(err)
	} else if len(batch) > 1 {
		// Only one of them may be at fault.
		for _, r := range batch {
			s.sendBatch([]*report{r})
		}
		return
	}
	for i, r := range batch {
		result := reported{api.OutcomeReceipt{Status: api.OutcomePending}, err}
		if i < len(reply.Outcomes) {
			result.OutcomeReceipt = reply.Outcomes[i]
		}
		r.done <- result
	}
}

// report sends an outcome until the server takes it or refuses it, or the lease is over. It gives up the attempt's slot.
// If the server refuses the content, the workflow is told why, and need not wait for the lease to end.
func (a *attempt) report(result json.RawMessage, failure *abi.Error) {
	r := &report{
		Outcome: api.Outcome{TaskID: a.ID, AttemptID: a.AttemptID, Result: result, Error: failure, Emitted: a.emitted.Load()},
		slot:    true, done: make(chan reported, 1),
	}
	for explained, wasPending := false, false; ; {
		switch sent := a.send(r); {
		case sent.Status == api.OutcomeRecorded:
			return
		case sent.Status == api.OutcomeRefused:
			// This is also the answer to a repeat of an outcome that did arrive, as most pending ones have.
			if !wasPending {
				a.log().Info("the attempt had already ended", "reply", sent.Message)
			}
			return
		case refusalOf(sent.err).ofContent() && !explained:
			r.Result, r.Error, explained = nil, unrecordable(failure, new(refusalOf(sent.err))), true
		case sent.err != nil || sleep(a.leased, pollSpacing) != nil:
			a.log().Warn("could not report the attempt's outcome", "error", errors.Join(sent.err, context.Cause(a.leased)))
			return
		default:
			wasPending = true
		}
	}
}

func (a *attempt) send(r *report) reported {
	working := a.session.working
	select {
	case a.session.outbox <- r:
		select {
		case sent := <-r.done:
			return sent
		case <-working.Done():
		}
	case <-working.Done():
	}
	return reported{err: working.Err()}
}

// unrecordable stands in for an outcome that the server cannot take. failure is nil if that was a result.
func unrecordable(failure *abi.Error, why error) *abi.Error {
	if failure == nil {
		return new(guest.Failure(guest.Unrecordable(abi.ErrorLimit, why)))
	}
	message := fmt.Sprintf("%.1000s (the rest of the error cannot be recorded: %v)", failure.Message, why)
	return &abi.Error{Type: failure.Type, Message: message, NonRetryable: failure.NonRetryable}
}
