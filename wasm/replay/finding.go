package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/sandbox"
)

// Finding says where and how a module fails to replay a run.
type Finding struct {
	// Kind is command, arguments or refused, or else how the code crashed: panic, trap, fuel, memory or stack.
	Kind string `json:"kind"`
	// Step is the first that differs, and Event the one that the code was answering.
	Step  int64 `json:"step"`
	Event int64 `json:"event"`
	// History and Code say what each side has at that step.
	History string `json:"history"`
	Code    string `json:"code"`
	// Location is the file and line of the code, and Stack how it got there. Both are empty if the guest does not tell.
	Location string `json:"location"`
	Stack    string `json:"stack"`
	// Cause is the same for all runs that fail for the same reason.
	Cause string `json:"cause"`
	// Around has a line for each event nearby, which begins with its number.
	Around []string `json:"around"`
}

// The events that a Finding shows on each side of the one that differs.
const eventsBefore, eventsAfter = 4, 4

// Explain returns nil if err, which the guest has just returned, is not the code's
// fault. read returns the events after one Seq and up to another, or the end.
func (g *Guest) Explain(ctx context.Context, err error, read func(after, through int64) []history.Event) *Finding {
	f := &Finding{Step: g.steps + 1, Event: g.input.Seq, History: "the run going on"}
	centre := g.input.Seq
	mismatch, mismatched := errors.AsType[*Mismatch](err)
	if fault, crashed := errors.AsType[*sandbox.Fault](err); crashed {
		f.Kind, f.Code, f.Stack = string(fault.Kind), "crashed: "+fault.Reason, fault.Stack
		if f.Cause = "the code crashes (" + f.Kind + ")"; g.blocked {
			f.History, f.Cause = "the run blocked here", "the run stays blocked: "+f.Cause
		}
	} else if !mismatched {
		return nil
	} else {
		f.Event, centre = mismatch.Input, mismatch.Input
		if f.describe(mismatch); mismatch.Recorded != nil {
			centre = mismatch.Recorded.Seq
		}
		if mismatch.Made == nil && mismatch.Refusal == nil {
			f.Stack = g.whereWaiting(ctx)
		}
	}
	if f.Location = firstLocation(f.Stack); f.Location != "" {
		f.Cause += ", at " + f.Location
	}
	for _, e := range read(max(centre-eventsBefore-1, 0), centre+eventsAfter) {
		f.Around = append(f.Around, fmt.Sprintf("%d %s", e.Seq, describeWithValue(&e)))
		if mismatched && mismatch.Recorded == nil && e.Step == f.Step && e.Cause > f.Event && e.Type.TakesStep() {
			f.History = fmt.Sprintf("no command yet: %s comes only after event %d", describe(&e), e.Cause)
		}
	}
	return f
}

func (f *Finding) describe(m *Mismatch) {
	f.Kind, f.History, f.Code, f.Stack = "command", describeWithValue(m.Recorded), describeWithValue(m.Made), m.Stack
	for _, command := range []*history.Event{m.Made, m.Recorded} {
		if command != nil && command.Type.TakesStep() {
			f.Step = command.Step
		}
	}
	switch recorded, made := kindAndName(m.Recorded), kindAndName(m.Made); {
	case m.Refusal != nil:
		f.Kind, f.History, f.Code = "refused", "the run's start", "refused it: "+m.Refusal.Message
		f.Cause = "the code refuses the start (" + m.Refusal.Type + ")"
	case m.Arguments:
		f.Kind, f.Cause = "arguments", made+" has other arguments"
	case m.Made == nil:
		f.Code, f.Cause = "waits, and makes no further command", "history has "+recorded+" where the code waits"
	case recorded == made:
		f.Cause = made + " has another target"
	default:
		f.Cause = "history has " + recorded + " where the code makes " + made
	}
}

// whereWaiting asks a guest that has ended its event without a fault.
func (g *Guest) whereWaiting(ctx context.Context) string {
	answer, _ := g.Inspect(ctx, abi.Event{Kind: abi.KindStack}, func(*history.Event) error { return ErrNoInbox })
	return stackText(answer.Result)
}

var (
	sourceLine = regexp.MustCompile(`[^\s()]+\.\w+:\d+`)
	// A trace from a crash begins with frames of the runtime or the SDK.
	notUsersCode = regexp.MustCompile(`^(runtime|internal|time|sync|context)/|reprise-engine/reprise(@[^/]*)?/sdk/(workflow|internal)/`)
)

func firstLocation(stack string) string {
	lines := sourceLine.FindAllString(stack, -1)
	for _, line := range lines {
		if !notUsersCode.MatchString(line) {
			return line
		}
	}
	return cmp.Or(lines...)
}

func kindAndName(e *history.Event) string {
	if e == nil {
		return describe(nil)
	}
	return describe(&history.Event{Type: e.Type, Name: e.Name})
}

func describeWithValue(e *history.Event) string {
	switch {
	case e == nil:
		return describe(nil)
	case e.Error != nil:
		return describe(e) + ": " + brief(e.Error.Message)
	case e.Blocked != nil:
		return describe(e) + ": " + brief(e.Blocked.Reason)
	default:
		return strings.TrimSpace(describe(e) + " " + briefValue(e.Payload))
	}
}
