// Package activityhttp gives activities in the sandbox an HTTP client. It is
// apart from package activity so that other modules do not carry net/http.
package activityhttp

import (
	"cmp"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/reprise-engine/reprise/sdk/internal/codec"
	"github.com/reprise-engine/reprise/sdk/internal/guest"
	"github.com/reprise-engine/reprise/wasm/abi"
)

func init() {
	guest.Warm[abi.HTTPRequest]()
	guest.Warm[abi.HTTPResponse]()
}

// Client returns a new client whose requests the host makes. It may be made
// anywhere, and used in activities, from several goroutines at once.
//
// It reaches only the hosts that the deploy named with --allow-http, also after
// a redirect. For any other, the error wraps a *workflow.Error of type
// "not_allowed", which is not retried if the activity returns or wraps it.
//
// A request's body is read whole before it is sent. A response's body arrives
// as it is read. An exchange ends with its request's context, so make requests
// with the activity's, and at the latest with the attempt.
func Client() *http.Client { return &http.Client{Transport: transport{}} }

type transport struct{}

func (transport) RoundTrip(req *http.Request) (*http.Response, error) {
	// The attempt is fixed before the body is read, which may outlast it.
	attempt, err := guest.LiveAttempt(req.Context(), "the client of activityhttp")
	var body []byte
	if req.Body != nil {
		if err == nil {
			body, err = io.ReadAll(req.Body)
		}
		_ = req.Body.Close()
	}
	if err != nil {
		return nil, err
	}
	x, err := begin(req.Context(), attempt, requestHead(req), body)
	if err != nil {
		return nil, err
	}
	var head abi.HTTPResponse
	result, err := x.wait()
	if err == nil {
		err = codec.Unmarshal(result, &head)
	}
	if err != nil {
		x.end(err)
		return nil, err
	}
	return response(req, head, x), nil
}

func requestHead(req *http.Request) *abi.HTTPRequest {
	head := &abi.HTTPRequest{Method: cmp.Or(req.Method, http.MethodGet), URL: req.URL.String(), Header: req.Header}
	if req.Host != "" && req.Host != req.URL.Host {
		header := req.Header.Clone()
		if header == nil {
			header = http.Header{}
		}
		header.Set("Host", req.Host)
		head.Header = header
	}
	return head
}

func response(req *http.Request, head abi.HTTPResponse, body io.ReadCloser) *http.Response {
	header := make(http.Header, len(head.Header))
	for name, values := range head.Header {
		name = http.CanonicalHeaderKey(name)
		header[name] = append(header[name], values...)
	}
	return &http.Response{
		Status:     strings.TrimSpace(strconv.Itoa(head.Status) + " " + http.StatusText(head.Status)),
		StatusCode: head.Status,
		Proto:      "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Header: header, ContentLength: head.ContentLength, Body: body, Request: req,
	}
}
