package sdk_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/sandbox"
)

const callRemote = `activity {"name":"remote","remote":true} `

func TestPayloadsCrossExactly(t *testing.T) {
	const p = "{\"text\":\"<a&b>\\u0000\xff\xc3\",\"count\":9223372036854775807,\"any\":[-9007199254740993,\"\xfe\"]}"
	newHost(t).start("call", "["+p+"]").want(callRemote+"["+p+"]").done(1, p).want("complete " + p)
	newHost(t).attempt("echo", "["+p+"]").want("complete " + p)
}

func TestWhatDoesNotFitIsNamed(t *testing.T) {
	newHost(t).start("call", `[{"count":"x"}]`).want(`refuse {"type":"invalid_input",…field \"count\"…`)
	newHost(t).attempt("echo", `[{"count":"x"}]`).want(`refuse {"type":"invalid_input",…field \"count\"…`)
	newHost(t).start("call", `[]`).done(1, `{"count":"x"}`).want(`fail …the result of activity…field \"count\"…`)
	newHost(t).start("nope", `[]`).want(`refuse {"type":"unknown_name",…\"parallel\"…`)
	newHost(t).start("misuse", `["nan"]`).want(`fail …the result cannot be recorded…NaN…`)
}

func TestOptionsReachTheHost(t *testing.T) {
	newHost(t).start("options", "[1]").want(`activity {"name":"remote","remote":true,"queue":"q","max_attempts":-1,` +
		`"first_backoff_ms":1,"longest_backoff_ms":1000,"attempt_timeout_ms":2000,"total_timeout_ms":9223372036855,` +
		`"heartbeat_timeout_ms":3000,"non_retryable_types":["a","b"]} [{}]`)
	newHost(t).start("options", "[-1]").want(`fail …Backoff is negative…`)
}

func TestParallelStepsGetTheirOwnOutcomes(t *testing.T) {
	newHost(t).start("parallel", "[]").want(callRemote+`[{"count":1}]`, callRemote+`[{"count":2}]`, callRemote+`[{"count":3}]`).
		done(3, `{"count":30}`).want().done(1, `{"count":10}`).want().done(2, `{"count":20}`).want("complete [3,30,1,10,2,20]")
}

func TestStepErrorsKeepTheirMeaning(t *testing.T) {
	for errorType, want := range map[string]string{"cancelled": "true false", "timeout": "false true", "other": "false false"} {
		newHost(t).start("classify", "[]").fail(1, `{"type":"`+errorType+`","message":"m"}`).want(`complete "` + errorType + " " + want + `"`)
	}
	const full = `{"type":"t","message":"m","non_retryable":true,"details":{"n":9007199254740993}}`
	newHost(t).start("call", "[]").fail(1, full).want("fail " + strings.TrimSuffix(full, "}") + `,"step":1}`)
}

func TestSleep(t *testing.T) {
	for _, d := range []int64{math.MinInt64, -1, 0} {
		newHost(t).start("sleep", fmt.Sprintf("[%d]", d)).want("complete 0").wantWakeAt(0)
	}
	h := newHost(t)
	h.start("sleep", "[5000]").want().wantWakeAt(h.now + 5000).wake().want("complete 5000").wantWakeAt(0)

	h = newHost(t).start("sleep", fmt.Sprintf("[%d]", int64(math.MaxInt64))).want().wantWakeAt(math.MaxInt64)
	h.now += int64(200 * 365 * 24 * time.Hour)
	h.deliver(abi.KindWake, 0, "", "").want().cancel().want(`fail {"type":"cancelled"…`).wantWakeAt(0)
}

func TestCancelledRunWaitsForTheRealOutcome(t *testing.T) {
	cancelledCall := func() *host { return newHost(t).start("call", "[]").cancel().want(`cancel_step {"step":1}`) }
	cancelledCall().done(1, `{"count":1}`).want(`complete {"count":1}`)
	cancelledCall().fail(1, cancelled).want(`fail {"type":"cancelled","message":"stop","step":1}`)
}

func TestEndedContextSchedulesNothing(t *testing.T) {
	newHost(t).start("sleep then call", "[]").cancel().want(callRemote+`[{"text":"clean up"}]`).wantWakeAt(0).
		done(1, "{}").want(`fail {"type":"cancelled"…`)
}

func TestDeadlineIsATimeoutAndNotACancellation(t *testing.T) {
	newHost(t).start("deadline", "[]").wake().want(`cancel_step {"step":1}`).fail(1, cancelled).want(`fail {"type":"timeout"…"step":1}`)
}

func TestGoroutinesGiveNoCommandsAfterTheEnd(t *testing.T) {
	newHost(t).start("leftover", "[]").want(`complete "done"`)
}

// backlog is the report of a run whose unread signals are all named n.
func backlog(signals, bytes int, listening string, more ...string) string {
	if signals > 0 {
		more = append([]string{fmt.Sprintf(`,"unread":{"n":%d}`, signals)}, more...)
	}
	return fmt.Sprintf(`backlog {"signals":%d,"bytes":%d,"listening":[%s]%s}`, signals, bytes, listening, strings.Join(more, ""))
}

const justRead, readAndN = `"read"`, `"n","read"`

func TestSignalsAreCountedUntilRead(t *testing.T) {
	const skipped = `,"skipped":[{"name":"n","count":1,"reason":"…want int…"}]`
	newHost(t).start("signals", "[]").want(backlog(0, 0, justRead)).
		signal("n", "[1]").want(backlog(1, 3, justRead)).
		signal("n", `["x"]`).want(backlog(2, 8, justRead)).
		signal("n", "[]").want(backlog(3, 10, justRead)).
		signal("read", `["nothing"]`).want(`log skipped the signal "n" of event 9…`, backlog(2, 5, readAndN, skipped)).
		signal("read", `["nothing"]`).want().
		signal("read", `["one"]`).want(backlog(1, 2, readAndN, skipped)).
		signal("read", `["all"]`).want(backlog(0, 0, readAndN, skipped)).
		signal("n", "[7]").want().
		signal("read", `["end"]`).want("complete [1,0,7]")
}

func TestBacklogNamesOnlyTheFirst32Signals(t *testing.T) {
	var names []string
	for i := range 32 {
		names = append(names, fmt.Sprintf(`"%d"`, 10+i))
	}
	newHost(t).start("listen", "[]").want(backlog(0, 0, strings.Join(names, ","))).cancel().want()
}

func TestLongBacklogArrivesInOrder(t *testing.T) {
	for early, how := range map[bool]string{true: "all", false: "drain"} {
		h := newHost(t).start("signals", fmt.Sprintf("[%t]", early))
		var sent []string
		bytes, listening := 0, map[bool]string{true: readAndN, false: justRead}[early]
		for i := 1; i <= 1000; i++ {
			sent = append(sent, fmt.Sprint(i))
			args := fmt.Sprintf("[%d]", i)
			bytes += len(args)
			h.signal("n", args).want(backlog(i, bytes, listening))
		}
		h.signal("read", `["`+how+`"]`).want(backlog(0, 0, readAndN)).
			signal("read", `["end"]`).want("complete [" + strings.Join(sent, ",") + "]")
	}
}

func TestInfoAndLogger(t *testing.T) {
	h := newHost(t)
	h.replies[abi.FuncInfo] = `{"namespace":"n","workflow_id":"w","run_id":"r","workflow_type":"info","history_events":4,"history_near_limit":true}`
	h.start("info", "[]").want("log level=INFO msg=hello n=1",
		`complete {"Namespace":"n","WorkflowID":"w","RunID":"r","WorkflowType":"info","HistoryEvents":4,"HistoryNearLimit":true}`)
}

func TestUnknownEventsAreIgnored(t *testing.T) {
	newHost(t).start("call", "[]").deliver(99, 1, "x", "y").want().done(42, "1").want().done(1, "{}").want("complete {}")
}

func TestSmallRunNeitherGrowsTheHeapNorCollects(t *testing.T) {
	newHost(t).start("heap", "[]").want("complete [0,0]")
}

func TestPanicCrashesTheGuestWithItsTrace(t *testing.T) {
	for how, want := range map[string]string{
		"panic":     "boom",
		"recurse":   "stack overflow",
		"register":  "workflow.Register works only during the module's initialisation, but was called in a workflow",
		"key":       "activity.Key works only in an activity, but was called in a workflow",
		"two types": `the signal "s" is read as int and as string`,
	} {
		err := newHost(t).try(abi.KindStart, 0, "misuse", `["`+how+`"]`)
		fault, ok := errors.AsType[*sandbox.Fault](err)
		if !ok || !strings.Contains(fault.Reason+fault.Stack, want) || !strings.Contains(fault.Stack, "guest/workflows.go:") {
			t.Errorf("%s: got %#v, want %q with a file and line", how, err, want)
		}
	}
}

func BenchmarkWorkflowOfThreeSteps(b *testing.B) {
	p := `{"text":"` + strings.Repeat("x", 80) + `","count":1}`
	newHost(b)
	for b.Loop() {
		h := newHost(b).start("three", "["+p+"]").done(1, p).done(2, p).done(3, p).want("complete " + p)
		b.ReportMetric(float64(h.instance.MemoryBytes()), "instance-bytes")
		h.instance.Close()
	}
}

func BenchmarkWorkflowAndAttemptsWithStrings(b *testing.B) {
	p := `"` + strings.Repeat("x", 100) + `"`
	attempts := newHost(b)
	for b.Loop() {
		h := newHost(b).start("three texts", "["+p+"]")
		for step := range int64(3) {
			attempts.attempt("echo text", "["+p+"]").want("complete " + p)
			h.done(step+1, p)
		}
		h.want("complete " + p).instance.Close()
	}
}

func BenchmarkAttemptOnAReusedInstance(b *testing.B) {
	p := `{"text":"` + strings.Repeat("x", 80) + `","count":1}`
	h := newHost(b)
	for b.Loop() {
		h.attempt("echo", "["+p+"]").want("complete " + p)
	}
}
