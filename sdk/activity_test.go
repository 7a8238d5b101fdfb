package sdk_test

import (
	"testing"

	"github.com/reprise-engine/reprise/wasm/abi"
)

func TestFailuresOfAttemptsOnOneInstance(t *testing.T) {
	h := newHost(t)
	for _, c := range []struct{ how, want string }{
		{"plain", `{"message":"plain"}`},
		{"panic", `{"type":"crashed","message":"panic: boom","stack":"…guest/activities.go:…`},
		{"wrapped", `{"type":"t","message":"outer: inner","non_retryable":true,"details":{"a":1}}`},
		{"bad details", `{"type":"t","message":"inner (its details were dropped…)"}`},
		{"own cancel", `{"message":"context canceled"}`},
		{"sleep", `{"type":"wrong_context","message":"workflow.Sleep works only in a workflow, but was called in an activity","non_retryable":true}`},
	} {
		h.attempt("fail", `["`+c.how+`"]`).want("fail " + c.want).wantWakeAt(0)
	}
	h.attempt("fail", `["wait"]`).want().cancel().want(`fail {"type":"cancelled"…`)
	h.attempt("fail", `["wait"]`).want().deliver(abi.KindCancel, 0, "", `{"type":"timeout","message":"late"}`).want(`fail {"type":"timeout"…`)
}

func TestEachAttemptSeesItsOwnInfo(t *testing.T) {
	h := newHost(t)
	h.replies[abi.FuncSecret] = "s\xff"
	h.replies[abi.FuncInfo] = `{"key":"k1","attempt":2,"env":{"A":"a"},"heartbeat":41}`
	h.attempt("about", "[]").want(`secret {"name":"token"}`, "heartbeat 42", "complete [\"k1\",2,\"a\",\"s\xff\",true]")
	h.replies[abi.FuncInfo] = `{"key":"k2","attempt":1}`
	h.attempt("about", "[]").want("secret…", "heartbeat 1", `complete ["k2",1,"",…,false]`)
}

func TestLeftoverGoroutineCannotActOnALaterAttempt(t *testing.T) {
	h := newHost(t)
	h.replies[abi.FuncInfo] = `{"key":"old"}`
	h.attempt("linger", "[]").done(1, streamedOK).want(`complete "first"`)
	h.replies[abi.FuncInfo] = `{"key":"new"}`
	h.attempt("release", "[]").want(`complete ["old","true","true","true","true"]`)
}

func TestAbandonedAttemptCannotEndALaterOne(t *testing.T) {
	newHost(t).attempt("fail", `["wait"]`).want().attempt("fetch", `[["http://a.test/"]]`).want("http_send…")
}

func TestHTTPStreamsSeveralResponsesAtOnce(t *testing.T) {
	newHost(t).attempt("fetch", `[["http://a.test/?x=1&y=2","http://b.test/"]]`).
		want("http_send POST\nhttp://a.test/?x=1&y=2\n0\nX-Key\nk\n1 ping", "http_send …b.test…").
		done(2, "404\n0\n0\n0\x00").want(`http_read {"step":2}`).
		done(1, "200\n-1\n0\nX-Reply\nr\n1\x00").want(`http_read {"step":1}`).
		done(4, "abcde").want("log …msg=abc", "log …msg=de", `http_read {"step":1}`).
		done(3, "").want(`http_close {"step":2}`).
		done(5, "").want(`http_close {"step":1}`, `complete ["200 OK r abcde","404 Not Found  "]`).wantWakeAt(0)
}

func TestRedirectToAForbiddenHostIsNotRetried(t *testing.T) {
	h := newHost(t).attempt("fetch", `[["http://a.test/"]]`).
		done(1, "307\n9999\n0\nLocation\nhttp://b.test/\n1\x00").
		want(`http_close {"step":1}`, "http_send POST\nhttp://b.test/\n… ping")
	h.refusals[abi.FuncHTTPSend] = &abi.Error{Type: abi.ErrorNotAllowed, Message: "c.test is not allowed"}
	h.done(2, "302\n9999\n0\nLocation\nhttp://c.test/\n1\x00").
		want(`http_close {"step":2}`, "http_send GET\nhttp://c.test/\n…",
			`fail {"type":"not_allowed","message":"…c.test is not allowed","non_retryable":true}`)
}

func TestHTTPEndsWithItsContextOrItsConnection(t *testing.T) {
	request := func() *host { return newHost(t).attempt("fetch", `[["http://a.test/"]]`) }
	const closed, broken = `http_close {"step":1}`, `{"type":"http","message":"reset"}`
	request().cancel().want(closed, `fail {"type":"cancelled"…`)
	request().done(1, streamedOK).cancel().want(closed, `fail {"type":"cancelled"…`)
	request().fail(1, broken).want(closed, `fail {"type":"http","message":"…reset"}`)
	request().done(1, streamedOK).fail(2, broken).want(closed, "fail "+broken)
}
