package guest

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"github.com/reprise-engine/reprise/wasm/abi"
)

const (
	dumpBytesPerGoroutine = 32 << 10
	maxDumpBytes          = 1 << 20
	sdkPath               = "github.com/reprise-engine/reprise/sdk/"
)

var hiddenFrames = []string{"runtime.", "runtime/", "internal/", "sync.runtime_", sdkPath + "workflow.", sdkPath + "internal/"}

func init() {
	Handle(abi.KindStack, func(abi.Event) {
		dump := make([]byte, min(runtime.NumGoroutine()*dumpBytesPerGoroutine, maxDumpBytes))
		n := runtime.Stack(dump, true)
		text, more := string(dump[:n]), ""
		if n == len(dump) {
			text, more = text[:max(strings.LastIndex(text, "\n\n"), 0)], "\n(more goroutines are left out)\n"
		}
		Answer(ownStacks(text)+more, nil)
	})
}

// Workflow is the function of the run's workflow.
var Workflow any

// whereAmI is the stack of the calling goroutine, or if the workflow's function has returned, that function.
func whereAmI() string {
	dump := make([]byte, dumpBytesPerGoroutine)
	_, trace, _ := strings.Cut(string(dump[:runtime.Stack(dump, false)]), "\n")
	if frames := ownFrames(trace); frames != "" || Workflow == nil {
		return frames
	}
	fn := runtime.FuncForPC(reflect.ValueOf(Workflow).Pointer())
	file, line := fn.FileLine(fn.Entry())
	return fmt.Sprintf("%s has returned\n\t%s:%d\n", fn.Name(), file, line)
}

// ownStacks keeps what the workflow's author would recognise of a dump of all
// goroutines. The first is the one that made the dump.
func ownStacks(dump string) string {
	var kept []string
	for _, goroutine := range strings.Split(dump, "\n\n")[1:] {
		header, rest, _ := strings.Cut(goroutine, "\n")
		if frames := ownFrames(rest); frames != "" {
			kept = append(kept, header+"\n"+frames)
		}
	}
	return strings.Join(kept, "\n")
}

// ownFrames leaves out arguments and offsets too, which are only addresses.
func ownFrames(trace string) string {
	var out strings.Builder
	keep := false
	for line := range strings.SplitSeq(trace, "\n") {
		if strings.HasPrefix(line, "\t") {
			line, _, _ = strings.Cut(line, " +0x")
		} else {
			keep = line != "" && !isHidden(strings.TrimPrefix(line, "created by "))
			if i := strings.LastIndexByte(line, '('); i > 0 && strings.HasSuffix(line, ")") {
				line = line[:i]
			}
		}
		if keep {
			out.WriteString(line + "\n")
		}
	}
	return out.String()
}

func isHidden(function string) bool {
	return slices.ContainsFunc(hiddenFrames, func(prefix string) bool { return strings.HasPrefix(function, prefix) })
}
