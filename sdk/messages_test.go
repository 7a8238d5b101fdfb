package sdk_test

import (
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/wasm/abi"
)

const receiveOne = `receive {"stream":"in","limit":1}`

func (h *host) arrival() *host { return h.deliver(abi.KindMessage, 0, "in", "") }

func TestReceiversAreServedInOrderWithoutPolling(t *testing.T) {
	h := newHost(t)
	h.replies[abi.FuncReceive] = "[]"
	h.start("inbox", `["three"]`).want(receiveOne).deliver(abi.KindMessage, 0, "other", "").want()
	h.next = []string{`[{"payload":10}]`, `[{"id":"m","stream":"in","payload":"x"}]`}
	h.arrival().want(receiveOne, "log 0 10 <nil>", receiveOne, `log 1 0 the payload of message m on stream "in" does not fit…`, receiveOne)
	h.cancel().want("log 2 0 context canceled", "complete null")
}

func TestReadyAsksOnlyWhenItCannotKnow(t *testing.T) {
	h := newHost(t)
	h.replies[abi.FuncCount] = "0"
	h.replies[abi.FuncReceive] = `[{"id":"m","from":"f","stream":"in","target":"t","key":"k","correlation_id":"c","channel":"ch",` +
		`"reference":"r","metadata":{"a":1},"expires_at_us":2000000,"sent_at_us":1000000,"payload":4}]`
	h.start("inbox", `["ready"]`).want(`count {"stream":"in"}`, "backlog…").signal("poke", "[]").want().
		arrival().want(receiveOne, `complete {"ID":"m","Stream":"in","From":"f","Target":"t","Key":"k","CorrelationID":"c","Channel":"ch",`+
		`"Reference":"r","Metadata":{"a":1},"SentAt":"1970-01-01T00:00:01Z","ExpiresAt":"1970-01-01T00:00:02Z","Payload":4}`)
}

func TestBadMessageDoesNotSpoilItsBatch(t *testing.T) {
	h := newHost(t)
	h.replies[abi.FuncReceive] = `[{"payload":1},{"id":"bad","payload":"x"},{"payload":3}]`
	h.start("inbox", `["batch"]`).want(`receive {"stream":"in","limit":3}`, `complete "2 1 3 the payload of message bad…`)
}

func TestReceiveSpreadsABacklogOverEvents(t *testing.T) {
	for size, perEvent := range map[int]int{0: 1000, 1 << 20: 16} {
		h := newHost(t)
		h.replies[abi.FuncReceive] = `[{"reference":"` + strings.Repeat("x", size) + `"}]`
		h.start("inbox", `["drain"]`)
		for range 2 {
			if h.wantWakeAt(h.now + 1000); len(h.calls) != perEvent {
				t.Fatalf("%d messages of %d bytes in one event, want %d", len(h.calls), size, perEvent)
			}
			h.wake()
		}
	}
}

func TestSendsAndSideEffectsReturnWhatTheHostRecorded(t *testing.T) {
	h := newHost(t)
	h.replies[abi.FuncSend], h.replies[abi.FuncPublish], h.replies[abi.FuncSideEffect] = `{"id":"m"}`, "{}", "4"
	h.start("outbox", "[]").want(`send {"stream":"out","target":"w","reference":"r"}`, `publish {"stream":"out"} 2`,
		`send {"stream":"out","target":"w","key":"k","correlation_id":"c","channel":"ch","metadata":{"a":"b"},"expires_at_us":7} 1`,
		"side_effect 3", `complete ["m",1,4]`)
}
