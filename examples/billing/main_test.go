package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/cmd/dev/harness"
	"github.com/reprise-engine/reprise/sdk/workflow"
	"github.com/reprise-engine/reprise/sdk/workflowtest"
)

// TestMain has workflowtest use this checkout's reprise. A project that has reprise on its PATH needs none.
func TestMain(m *testing.M) {
	binary, err := harness.Binary()
	if err := errors.Join(err, os.Setenv("REPRISE_BIN", binary)); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(m.Run())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// office is a world in which every activity is a stand-in. It starts on 31 January 2030.
type office struct {
	*workflowtest.Env
	// declines is how many of the next charges fail.
	declines int
	// log has what was done, and on which day.
	log []string
}

func newOffice(t *testing.T) *office {
	o := &office{Env: workflowtest.New(t, ".", workflowtest.StartTime(time.Date(2030, 1, 31, 9, 0, 0, 0, time.UTC)))}
	did := func(what string) { o.log = append(o.log, o.Now().Format("Jan 2: ")+what) }
	workflowtest.StandIn(o.Env, "open-invoice", func(_ *workflowtest.Attempt, i Invoice) (Invoice, error) { return i, nil })
	workflowtest.StandIn(o.Env, "charge", func(_ *workflowtest.Attempt, i Invoice) (string, error) {
		if o.declines > 0 {
			o.declines--
			return "", &workflow.Error{Type: declined, NonRetryable: true}
		}
		return "for " + i.Due, nil
	})
	workflowtest.StandIn(o.Env, "record-payment", func(_ *workflowtest.Attempt, i Invoice) (struct{}, error) {
		did("paid " + i.Payment)
		return struct{}{}, nil
	})
	workflowtest.StandIn(o.Env, "mail", func(_ *workflowtest.Attempt, m Mail) (struct{}, error) {
		did(m.Subject)
		return struct{}{}, nil
	})
	return o
}

func (o *office) subscribe(months int) *workflowtest.Run {
	return o.Start("subscription", Subscription{Email: "ada@example.com", Cents: 900, Months: months})
}

func (o *office) expect(t *testing.T, run *workflowtest.Run, want Summary, log ...string) {
	t.Helper()
	var got Summary
	must(t, run.Result(&got))
	if got != want || !slices.Equal(o.log, log) {
		t.Errorf("got %+v after %q,\nwant %+v after %q", got, o.log, want, log)
	}
}

func TestEachMonthIsBilledOnItsDay(t *testing.T) {
	o := newOffice(t)
	o.expect(t, o.subscribe(3), Summary{3, "completed"},
		"Jan 31: paid for 2030-01-31", "Jan 31: Your receipt",
		"Feb 28: paid for 2030-02-28", "Feb 28: Your receipt",
		"Mar 31: paid for 2030-03-31", "Mar 31: Your receipt")
}

func TestDeclinedCardIsTriedAgainInThreeDays(t *testing.T) {
	o := newOffice(t)
	o.declines = 1
	o.expect(t, o.subscribe(2), Summary{2, "completed"},
		"Jan 31: Your card was declined", "Feb 3: paid for 2030-01-31", "Feb 3: Your receipt",
		"Feb 28: paid for 2030-02-28", "Feb 28: Your receipt")
}

func TestThirdDeclineEndsTheSubscription(t *testing.T) {
	o := newOffice(t)
	o.declines = 3
	o.expect(t, o.subscribe(0), Summary{0, "unpaid"},
		"Jan 31: Your card was declined", "Feb 3: Your card was declined", "Feb 6: Your card was declined")
}

func TestNothingIsChargedAfterCancelling(t *testing.T) {
	o := newOffice(t)
	run := o.subscribe(0)
	o.Advance(10 * day)
	must(t, run.Signal("cancel", nil))
	o.expect(t, run, Summary{1, "cancelled"}, "Jan 31: paid for 2030-01-31", "Jan 31: Your receipt")
}
