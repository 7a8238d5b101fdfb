package host_test

import (
	"encoding/binary"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/replay"
)

var puppetScripts = []string{
	`0|complete||{"workflows":["n","other"],"activities":["n"]}`,
	`0|fail|{"message":"no"}|`,
	`1|refuse|{"type":"invalid_input","message":"no","details":[1]}|`,
	`1|activity|{"name":"n","queue":"q","max_attempts":2,"first_backoff_ms":5,"longest_backoff_ms":9,"total_timeout_ms":9000,"non_retryable_types":["x"]}|[1]
7|emit|{"name":"n"}|1
7|fail|{"type":"t","message":"m","details":{"a":1},"stack":"s"}|
4|fail|{"type":"t","message":"m","step":1,"details":1}|`,
	`1|activity|{"name":"n","attempt_timeout_ms":9000,"heartbeat_timeout_ms":9000}|[1]
7|heartbeat||1
7|secret|{"name":"n"}|
7|http_read|{"step":1}|
7|complete||{"a":1}
3|complete||[1]`,
	`1|activity|{"name":"n","remote":true,"queue":"q","total_timeout_ms":5}|[1]
5|cancel_step|{"step":1}|
6|fail|{"type":"cancelled","message":"m"}|`,
	`5|child|{"workflow_type":"n","workflow_id":"kid","queue":"q","duplicate_policy":"reuse-closed","parent_close_policy":"terminate","run_timeout_ms":5}|[1]
8|signal|{"target":"kid","name":"n"}|[1]
10|cancel_step|{"step":1}|`,
	`1|child|{"workflow_type":"other"}|[1]
20|refuse|{"type":"invalid_input","message":"no","details":1,"stack":"s"}|`,
	`1|child|{"workflow_type":"other"}|[1]
20|complete||1`,
	`1|send|{"stream":"n","target":"w","key":"k","correlation_id":"c","channel":"c","reference":"r","metadata":{"a":1},"expires_at_us":1993553445000000}|1
1|receive|{"stream":"n","limit":2}|
9|peek|{"stream":"n","limit":1}|
9|receive|{"stream":"n","limit":1}|
5|publish|{"stream":"n"}|{"a":1}`,
	`1|side_effect||{"a":1}
1|patched|{"name":"n"}|
1|set_attributes||{"a":[1,"x"],"b":null}
5|backlog|{"signals":1,"bytes":2,"listening":["n"]}|
1|log||"text"
1|wake|1893553446000000000|
2|complete||1`,
	`5|continue_as_new|{"signals":[{"name":"n","arguments":[1]}]}|[1]`,
	`10|continue_as_new|{"signals":[{"name":"n","arguments":[1]}]}|[1]
12|answer||null`,
	`11|count|{"stream":"n"}|
11|answer|{}|{"a":1}
13|answer||"stack"
12|answer|{"error":null}|null
10|finish_update|{"update":3,"error":null}|{"a":1}`,
	`11|answer|{"error":{"type":"t","message":"m","details":1}}|
12|answer||null
10|finish_update|{"update":3,"error":{"type":"t","message":"m","details":1}}|1`,
	`11|refuse|{"type":"unknown_name","message":"m","details":1}|
12|refuse|{"type":"invalid_input","message":"m","details":1}|`,
}

// FuzzGuestMessages has a guest say anything. The host must go on serving, and what it records must replay.
func FuzzGuestMessages(f *testing.F) {
	for _, script := range puppetScripts {
		addFuzzSeed(f, script, []byte(nil))
	}
	long, deep := strings.Repeat("x", 20_000), nestedList(200)
	for _, overALimit := range []string{
		`10|finish_update|{"update":3,"error":{"message":"m"}}|` + deep + "\n12|answer||null",
		`5|continue_as_new|{"signals":[{"name":"` + long + `","arguments":[]}]}|`,
		`5|continue_as_new|{"signals":[{"name":"n","arguments":` + deep + `}]}|`,
		`1|child|{"workflow_type":"other"}|` + "\n" + `20|refuse|{"details":` + deep + `}|`,
		`1|activity|{"name":"n","non_retryable_types":["` + long + `"]}|`,
	} {
		addFuzzSeed(f, overALimit, []byte(nil))
	}
	h := newFuzzHost(f)
	f.Fuzz(func(t *testing.T, script string, edits []byte) {
		w, module := h.newWorld(t), puppet(withAwkwardValues(script, edits))
		stored := w.send("POST /modules?deploy=false", string(module))
		if stored.status != http.StatusCreated {
			return
		}
		w.open(stored.body["module"].(string))
		w.send("POST /workflows", `{"workflow_id":"w","workflow_type":"n"}`)
		w.send("POST /workflows/w/signal/n", "")
		w.send("POST /workflows/w/update/n", `{"wait_for":"completed","wait_timeout_seconds":0}`)
		w.send("POST /workflows/w/update/n", `{"dry_run":true}`)
		w.send("POST /workflows/w/query/n", "")
		w.send("POST /workflows/w/message-streams/n/messages", `{"input":[1]}`)
		w.send("GET /workflows/w/stack", "")
		w.work()
		w.send("POST /workflows/w/cancel", "")
		w.send("GET /workflows/w/logs", "")
		if run := w.readRun(); run != nil {
			checker, err := replay.NewChecker(w.ctx, replay.Config{Module: module})
			w.check(err)
			defer func() { w.check(checker.Close()) }()
			if report := checker.Check(w.ctx, run); report.Verdict != replay.Passed {
				t.Fatalf("the run does not replay: %s %+v", report.Reason, report.Finding)
			}
		}
	})
}

// puppetDefaults come after a script's own calls. An activity that gave no outcome would wait in real time.
const puppetDefaults = `
0|complete||{"workflows":["n","other"],"activities":["n"]}
7|complete||`

// puppet assembles a guest from lines of KIND|FUNCTION|HEAD|BODY. At each event it makes the calls of that
// kind, whatever they answer. Kind 20 is the start of a type with a longer name than "n".
// The function "wake" returns its head as the time to wake at.
func puppet(script string) []byte {
	number := func(n int) string { return string(binary.AppendUvarint(nil, uint64(n))) }
	withSize := func(content string) string { return number(len(content)) + content }
	signed := func(n int64) (encoded string) {
		for ; n < -64 || n > 63; n >>= 7 {
			encoded += string([]byte{byte(n) | 0x80})
		}
		return encoded + string([]byte{byte(n) & 0x7f})
	}
	// A fuzzer must not choose where a request goes.
	funcs := slices.DeleteFunc(slices.Clone(abi.Funcs), func(fn abi.Func) bool { return fn == abi.FuncHTTPSend || fn == abi.FuncHTTPRequest })
	var imports, data string
	code := "\x20\x00\x41\x01\x46\x20\x02\x41\x01\x4b\x71\x04\x40\x41\x14\x21\x00\x0b" // if kind == 1 && len(name) > 1 { kind = 20 }
	for _, fn := range funcs {
		imports += withSize(abi.ImportModule) + withSize(string(fn)) + "\x00\x00"
	}
	push := func(text string) string {
		data += text
		return "\x41" + signed(int64(len(data)-len(text))) + "\x41" + signed(int64(len(text)))
	}
	for line := range strings.SplitSeq(script+puppetDefaults, "\n") {
		parts := append(strings.SplitN(line, "|", 4), "", "", "")
		kind, _ := strconv.ParseInt(parts[0], 10, 8)
		ifKind := "\x20\x00\x41" + signed(kind) + "\x46\x04\x40"
		if fn := slices.Index(funcs, abi.Func(parts[1])); fn >= 0 {
			code += ifKind + push(parts[2]) + push(parts[3]) + "\x10" + number(fn) + "\x1a\x0b"
		} else if at, _ := strconv.ParseInt(parts[2], 10, 64); parts[1] == "wake" && abi.Kind(kind) != abi.KindActivity { // That would sleep in real time.
			code += ifKind + "\x42" + signed(at) + "\x0f\x0b"
		}
	}
	return []byte("\x00asm\x01\x00\x00\x00" +
		"\x01" + withSize("\x02\x60\x04\x7f\x7f\x7f\x7f\x01\x7f\x60\x04\x7f\x7e\x7f\x7f\x01\x7e") + // types
		"\x02" + withSize(number(len(funcs))+imports) +
		"\x03\x02\x01\x01" + "\x05" + withSize("\x01\x00"+number(1+len(data)>>16)) + // function, memory
		"\x07" + withSize("\x02"+withSize(abi.MemoryExport)+"\x02\x00"+withSize(abi.EventExport)+"\x00"+number(len(funcs))) +
		"\x0a" + withSize("\x01"+withSize("\x00"+code+"\x42\x00\x0b")) +
		"\x0b" + withSize("\x01\x00\x41\x00\x0b"+withSize(data)))
}
