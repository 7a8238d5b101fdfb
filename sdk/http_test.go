package sdk_test

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/sdk/activity/activityhttp"
	"github.com/reprise-engine/reprise/wasm/abi"
)

const (
	getRequest = "http_send GET\nhttps://a.test/\n0\n0"
	streamedOK = "200\n-1\n0\n0\x00"
)

func getWith(h *host, transport string) *host {
	return h.attempt("get", `[{"URL":"https://a.test/","Transport":"`+transport+`"}]`)
}

func TestEveryTransportGoesThroughTheHost(t *testing.T) {
	for _, transport := range []string{"", "none", "default", "clone", "own"} {
		getWith(newHost(t), transport).want(getRequest).
			done(1, streamedOK).done(2, "hi").done(3, "").
			want(`http_close {"step":1}`, `complete "hi"`).wantWakeAt(0)
	}
}

func TestBytesThatCameWithTheHeadAreReadFirst(t *testing.T) {
	getWith(newHost(t), "").done(1, "200\n2\n1\n0\x00hi").want(`complete "hi"`)
	getWith(newHost(t), "").done(1, streamedOK+"h").want(`http_read {"step":1}`).
		done(2, "i").done(3, "").want(`http_close {"step":1}`, `complete "hi"`)
}

func TestTransportKeepsTheSettingsThatNeedNoConnection(t *testing.T) {
	getWith(newHost(t), "uncompressed").want("http_send …\nAccept-Encoding\nidentity\n1")
	newHost(t).attempt("get", `[{"URL":"file:///a","Transport":"files"}]`).want(`complete "text"`)
}

func TestHTTPTimeouts(t *testing.T) {
	const closed = `http_close {"step":1}`
	h := newHost(t)
	getWith(h, "impatient").wantWakeAt(h.now+int64(time.Second)).
		wake().want(closed, `fail {"type":"timeout","message":"…timeout awaiting response headers"}`)
	getWith(newHost(t), "impatient").done(1, streamedOK).wantWakeAt(0)
	newHost(t).attempt("get", `[{"URL":"https://a.test/","Transport":"none","Timeout":1000}]`).done(1, streamedOK).
		wake().want(closed, `fail {"type":"timeout"…`)
}

func TestTransportThatTheHostCannotHonourIsRefused(t *testing.T) {
	for transport, has := range map[string]string{
		"proxy": "a proxy", "certificate": "a client certificate",
		"roots": "a check of certificates", "name": "a check of certificates", "pin": "a check of certificates",
	} {
		getWith(newHost(t), transport).want("fail …with " + has + " of its own needs a native activity…")
	}
}

func TestActivityHTTPIgnoresAProxyInTheSettings(t *testing.T) {
	h := newHost(t)
	h.replies[abi.FuncInfo] = `{"env":{"HTTPS_PROXY":"http://proxy.test"}}`
	getWith(h, "default").want("fail …with a proxy of its own…")
	h.attempt("fetch", `[["https://a.test/"]]`).want("http_send …")
}

func TestHTTPInAWorkflowFails(t *testing.T) {
	newHost(t).start("get", `[{"URL":"https://a.test/"}]`).
		want(`fail {"type":"wrong_context","message":"Get …: HTTP works only in an activity, but was called in a workflow"…`)
}

func TestActivityHTTPIsAnOrdinaryClientOutsideTheSandbox(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTeapot) }))
	defer server.Close()
	resp, err := activityhttp.Client().Get(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.StatusCode != http.StatusTeapot {
		t.Errorf("got %s", resp.Status)
	}
}
