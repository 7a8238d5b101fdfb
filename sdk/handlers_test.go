package sdk_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/wasm/abi"
)

func (h *host) query(name, args string) *host     { return h.deliver(abi.KindQuery, 0, name, args) }
func (h *host) validate(name, args string) *host  { return h.deliver(abi.KindValidate, 0, name, args) }
func (h *host) update(n int64, name string) *host { return h.deliver(abi.KindUpdate, n, name, "[]") }

func TestQueriesAndValidatorsAnswerOrRefuse(t *testing.T) {
	newHost(t).start("handlers", "[]").
		query("count", `[{"count":3}]`).want("answer {} 3").
		query("count", `[{"count":"x"}]`).want(`refuse {"type":"invalid_input",…field \"count\"…`).
		query("nope", "[]").want(`refuse {"type":"unknown_name",…[\"count\" \"look\" \"stuck\" \"write\"]"}`).
		query("stuck", "[]").want(`answer {"error":{"type":"read_only","message":"the handler is waiting…`).
		validate("call", `[{"count":1}]`).want("answer {} null").
		validate("panic", "[]").want("answer {} null").
		validate("call", `[{"count":-1}]`).want(`answer {"error":{"message":"negative"}}`).
		validate("call", `[{"count":"x"}]`).want(`refuse {"type":"invalid_input",…field \"count\"…`).
		validate("nope", "[]").want(`refuse {"type":"unknown_name",…[\"call\" \"panic\"]"}`)
}

func TestQueriesLookButNeitherWriteNorWait(t *testing.T) {
	h := newHost(t)
	h.replies[abi.FuncPatched], h.replies[abi.FuncCount], h.replies[abi.FuncPeek] = "false", "2", `[{"payload":1}]`
	check := func() {
		t.Helper()
		h.query("write", "[]").want("answer {} null")
		h.query("look", "[]").want("count…", "peek…", "count…", "answer {} [2,1,true,false,true]")
	}
	h.start("handlers", "[]").want(`patched {"name":"p"}`)
	check()
	h.cancel().want("complete null")
	check()
}

func TestUpdatesRunSideBySideAndFailAlone(t *testing.T) {
	h := newHost(t).start("handlers", "[]").
		update(7, "call").want(callRemote+"[{}]").
		update(8, "call").want(callRemote+"[{}]").
		fail(2, `{"message":"no"}`).want(`finish_update {"update":8,"error":{"message":"no"}}`).
		done(1, `{"count":1}`).want(`finish_update {"update":7} {"count":1}`).
		update(9, "nope").want(`finish_update {"update":9,"error":{"type":"unknown_name"…`)
	if err := h.try(abi.KindUpdate, 10, "panic", "[]"); err == nil || !strings.Contains(err.Error(), "boom") {
		t.Errorf("a handler's panic gave %v", err)
	}
}

func TestAwaitersWakeOneAtATimeInOrder(t *testing.T) {
	newHost(t).start("await", "[]").
		signal("tokens", "[0]").want().
		signal("tokens", "[2]").want("log 0 2 <nil>", "log 1 1 <nil>").
		cancel().want("log 2 0 context canceled", "complete null")
}

func TestStackShowsOnlyTheWorkflowsOwnCode(t *testing.T) {
	h := newHost(t).start("await", "[]").deliver(abi.KindStack, 0, "", "").want("answer {} …")
	var stack string
	if err := json.Unmarshal([]byte(strings.TrimPrefix(h.calls[0], "answer {} ")), &stack); err != nil {
		t.Fatal(err)
	}
	own := regexp.MustCompile(`(?m)^main\.awaits\S*\n\t.*guest/conversations\.go:\d+$`).FindAllString(stack, -1)
	goroutines := regexp.MustCompile(`(?m)^goroutine `).FindAllString(stack, -1)
	if len(own) != 5 || len(goroutines) != 5 || regexp.MustCompile(`runtime|sdk/workflow|internal|0x`).MatchString(stack) {
		t.Errorf("want five goroutines in the workflow's code, got\n%s", stack)
	}
}
