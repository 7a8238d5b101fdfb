package sdk_test

import (
	"testing"

	"github.com/reprise-engine/reprise/wasm/abi"
)

func (h *host) childStarted(runID string) *host {
	return h.deliver(abi.KindChildStarted, 1, "", `{"workflow_id":"c","run_id":"`+runID+`"}`)
}

const stopFirstStep = `cancel_step {"step":1}`

func TestCancelledChildGivesItsRealOutcome(t *testing.T) {
	newHost(t).start("children", `["run"]`).
		want(`child {"workflow_type":"child","workflow_id":"c","queue":"q","duplicate_policy":"reuse-failed",`+
			`"parent_close_policy":"request_cancel","run_timeout_ms":1000} [1]`).
		childStarted("r").want().cancel().want(stopFirstStep).done(1, "5").want("complete 5")
}

func TestWhichContextCancelsAStartedChild(t *testing.T) {
	start := func(how string) *host { return newHost(t).start("children", `["`+how+`"]`) }
	const result = `complete ["c","r",5]`
	start("detached").childStarted("r").cancel().want().childStarted("again").want().done(1, "5").want(result)
	start("").childStarted("r").cancel().want(stopFirstStep).done(1, "5").want(result)
	start("cancel").childStarted("r").want(stopFirstStep).cancel().want().done(1, "5").want(result)
	start("").cancel().want(stopFirstStep, `fail {"type":"cancelled"…`)
	start("").fail(1, `{"message":"taken"}`).want(`fail {"message":"taken","step":1}`)
}

func TestOptionsThatDoNotApplyAreErrors(t *testing.T) {
	newHost(t).start("options misfit", "[]").want(`fail …MaxAttempts does not apply to a child workflow…` +
		`ID does not apply to a remote activity…Queue does not apply to an activity that the module defines…`)
}

func TestFailureNamesTheFirstStepThatItWraps(t *testing.T) {
	// A child's error names a step of the child's own.
	newHost(t).start("blame", "[]").fail(1, `{"message":"a"}`).fail(2, `{"message":"b","step":77}`).
		want(`fail {"message":"own\nwrapped: b\na","step":2}`)
}
