package rpc

import (
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

func TestWatchdogVerdicts(t *testing.T) {
	const read, commit = "/Store/Events", "/Store/Commit"
	type caller func(w *watchdog, tick int)
	// every makes a call that ends with the code each n ticks.
	every := func(n int, method string, code codes.Code) caller {
		return func(w *watchdog, tick int) {
			if tick > 0 && tick%n == 0 {
				w.end(method, status.Error(code, ""))
			}
			if tick%n == 0 {
				w.begin(method)
			}
		}
	}
	const never = 10 * stallTicks
	for name, c := range map[string]struct {
		calls     []caller
		reopening bool
		want      string
	}{
		"idle":                  {},
		"silent":                {calls: []caller{every(never, livenessCall, codes.OK)}, want: "not answered"},
		"slow":                  {calls: []caller{every(silenceTicks, livenessCall, codes.OK), every(stallTicks, commit, codes.OK)}},
		"one method hangs":      {calls: []caller{every(1, pingCall, codes.OK), every(1, read, codes.OK), every(never, commit, codes.OK)}, want: "Commit"},
		"its callers give up":   {calls: []caller{every(3, read, codes.DeadlineExceeded)}, want: "Events"},
		"its database is down":  {calls: []caller{every(1, read, codes.Unavailable)}},
		"its database is mute":  {calls: []caller{every(14, pingCall, codes.Unavailable), every(never, commit, codes.OK)}},
		"it migrates":           {calls: []caller{every(never, openCall, codes.OK)}},
		"it hangs in a restart": {calls: []caller{every(never, openCall, codes.OK)}, reopening: true, want: "Open"},
	} {
		w, verdict := newWatchdog(Plugin{reopening: c.reopening}), ""
		for tick := 0; tick < never && verdict == ""; tick++ {
			for _, call := range c.calls {
				call(w, tick)
			}
			verdict = w.advance()
		}
		if (verdict == "") != (c.want == "") || !strings.Contains(verdict, c.want) {
			t.Errorf("%s: got %q, want %q", name, verdict, c.want)
		}
	}
}
