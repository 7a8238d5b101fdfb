package simulation

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"time"
)

var errConnection = errors.New("the connection was lost")

// RoundTrip is the network between callers and hosts. It gives each request to any of them.
func (w *world) RoundTrip(r *http.Request) (*http.Response, error) {
	body, err := io.ReadAll(r.Body)
	if err != nil || !w.sleep(w.delay()) || w.strikes(requestLost) {
		return nil, errConnection
	}
	if w.strikes(requestRepeated) {
		w.running.Go(func() {
			if w.sleep(randomly(0, oneOf(10*time.Millisecond, time.Second, longestDelay))) {
				w.serve(w.ctx, r, body)
			}
		})
	}
	ctx, hangUp := context.WithCancel(r.Context())
	defer hangUp()
	if w.strikes(callerLeaves) {
		defer time.AfterFunc(randomly(0, 10*w.usualDelay), hangUp).Stop()
	}
	reply := w.serve(ctx, r, body)
	if reply == nil || w.strikes(replyLost) {
		return nil, errConnection
	}
	// Callers are as patient with a full inbox or a busy host as with an outage.
	if reply.Code == http.StatusTooManyRequests {
		reply.Code = http.StatusServiceUnavailable
	}
	return &http.Response{StatusCode: reply.Code, Header: reply.Header(), Body: io.NopCloser(reply.Body)}, nil
}

// serve returns nil if the host or the caller has gone.
func (w *world) serve(ctx context.Context, r *http.Request, body []byte) *httptest.ResponseRecorder {
	n := oneOf(w.hosts...)
	if !n.travel() {
		return nil
	}
	ctx, end := context.WithCancel(ctx)
	defer end()
	defer context.AfterFunc(n.alive, end)()
	r = r.Clone(ctx)
	r.Body = io.NopCloser(bytes.NewReader(body))
	reply, answered := httptest.NewRecorder(), make(chan struct{})
	w.note(n.name+" is asked", r.Method, r.URL, shownBytes(body))
	w.running.Go(func() {
		n.api.ServeHTTP(reply, r)
		close(answered)
	})
	select {
	case <-answered:
	case <-ctx.Done():
	}
	if ctx.Err() != nil || !n.travel() {
		return nil
	}
	if w.note(n.name+" answers "+strconv.Itoa(reply.Code), r.URL, shownBytes(reply.Body.Bytes())); reply.Code == http.StatusInternalServerError {
		w.failf("%s %s got status 500: %s", r.Method, r.URL, reply.Body)
	}
	return reply
}

type shownBytes []byte

func (b shownBytes) String() string { return strconv.Quote(string(b[:min(len(b), 400)])) }
