package machine_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

// historyOf reads words such as "run1 failed1 fail1", in which the number is a step.
func historyOf(words string) (events []history.Event) {
	types := map[string]history.Type{
		"start": history.WorkflowStarted, "redrive": history.WorkflowStarted, "signal": history.SignalReceived,
		"run": history.ActivityScheduled, "receive": history.MessagesReceived, "send": history.MessageSent,
		"done": history.ActivityCompleted, "failed": history.ActivityFailed, "retry": history.ActivityRetryScheduled,
		"fail": history.WorkflowFailed, "timeout": history.WorkflowTimedOut,
	}
	var lastInput int64
	for i, word := range strings.Fields("start " + words) {
		verb := strings.TrimRight(word, "0123456789")
		step, _ := strconv.ParseInt(word[len(verb):], 10, 64)
		e := history.Event{Seq: int64(i + 1), Type: types[verb], Step: step, Start: &history.Start{}}
		if verb == "redrive" {
			e.Start.Shared = []history.Segment{{}}
		} else if verb == "fail" {
			e.Step, e.Error, e.Cause = 0, &abi.Error{Step: step}, lastInput
		} else if e.Type.TakesStep() {
			e.Cause = lastInput
		} else if e.IsInput() {
			lastInput = e.Seq
		}
		events = append(events, e)
	}
	return events
}

func TestFindCut(t *testing.T) {
	for _, c := range []struct {
		history  string
		fromStep int64
		want     string
	}{
		{"run1 done1 run2 retry2 failed2 fail2", 0, "through 5, resume at 3, step 2"},
		{"run1 run2 run3 done3 failed1 failed2 fail2", 0, "through 5, resume at 5, step 1"},
		{"run1 failed1 run2 failed2 fail2", 0, "through 4, resume at 3, step 2"},
		{"run1 failed1 receive2 fail1", 0, "through 2, resume at 1, step 1"},
		{"receive1 send2 fail", 0, "through 3, resume at 1, step 3"},
		{"run1 signal timeout", 0, "through 3, resume at 3, step 2"},

		// A saga whose compensation has run, or has failed too, or whose error names no step.
		{"run1 done1 run2 failed2 run3 done3 fail2", 0, "later_steps_had_effects"},
		{"run1 done1 run2 failed2 run3 failed3 fail2", 0, "later_steps_had_effects"},
		{"run1 done1 run2 failed2 run3 done3 fail", 0, "later_steps_had_effects"},
		{"run1 done1 run2 failed2 run3 done3 fail2", 1, "through 0, resume at 0, step 1"},
		{"run1 done1 run2 failed2 run3 done3 fail2", 2, "through 2, resume at 1, step 2"},
		{"receive1 run2 failed2 fail2", 2, "through 2, resume at 1, step 2"},
		{"run1 done1 run2 failed2 run3 done3 fail2", 4, "through 7, resume at 7, step 4"},
		{"run1 done1 run2 failed2 run3 done3 fail2", 5, "validation_failed"},

		// A redrive that got nowhere is left out of the next, and one that did is kept.
		{"run1 redrive signal retry1 failed1 fail1", 0, "through 2, resume at 1, step 1"},
		{"run1 redrive done1 run2 failed2 fail2", 0, "through 5, resume at 4, step 2"},
	} {
		cut, err := machine.FindCut(historyOf(c.history), c.fromStep)
		got := fmt.Sprintf("through %d, resume at %d, step %d", cut.Through, cut.ResumeAt, cut.Step)
		if err != nil {
			got = string(problem.ReasonOf(err))
		}
		if got != c.want {
			t.Errorf("%s, from step %d: got %s, want %s", c.history, c.fromStep, got, c.want)
		}
	}
}
