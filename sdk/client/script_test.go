package client_test

import (
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/sdk/client"
)

// The answers of a script that are not "STATUS BODY".
const (
	dropped = "the connection drops after the request"
	down    = "nothing listens"
)

// script stands in for the network. It gives its answers in order, and then repeats the last.
type script struct {
	answers []string
	// targets has "METHOD /path?query" for each request.
	targets, bodies []string
	times           []time.Time
	last            *http.Request
}

func scripted(t *testing.T, config client.Config, answers ...string) (*client.Client, *script) {
	s := &script{answers: answers}
	config.HTTPClient = &http.Client{Transport: s}
	c, err := client.New(config)
	if err != nil {
		t.Fatal(err)
	}
	return c, s
}

func (s *script) RoundTrip(r *http.Request) (*http.Response, error) {
	answer := s.answers[min(len(s.targets), len(s.answers)-1)]
	var body []byte
	if r.Body != nil {
		body, _ = io.ReadAll(r.Body)
	}
	s.targets, s.bodies = append(s.targets, r.Method+" "+r.URL.RequestURI()), append(s.bodies, string(body))
	s.times, s.last = append(s.times, time.Now()), r
	switch answer {
	case dropped:
		return nil, io.ErrUnexpectedEOF
	case down:
		return nil, &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}
	}
	status, err := strconv.Atoi(answer[:3])
	header := http.Header{"Retry-After": {"2"}}
	// The server starts each event stream with a comment.
	if strings.HasPrefix(answer, "200 :") {
		header.Set("Content-Type", "text/event-stream")
	}
	return &http.Response{StatusCode: status, Header: header, Body: io.NopCloser(strings.NewReader(answer[3:]))}, err
}
