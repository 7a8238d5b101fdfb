package worker_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/sdk/client"
	"github.com/reprise-engine/reprise/sdk/worker"
)

// patience ends a test that would otherwise hang.
const patience = time.Minute

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func receive[T any](t *testing.T, from <-chan T) (v T) {
	t.Helper()
	select {
	case v = <-from:
	case <-time.After(patience):
		t.Fatal("nothing arrived")
	}
	return v
}

// running is a worker whose Run has been called.
type running struct {
	stop context.CancelFunc
	// wait returns Run's error.
	wait func() error
}

// serve runs fn as the activity "work", on the queue that has the test's name.
func serve[In, Out any](t *testing.T, config worker.Config, fn func(context.Context, In) (Out, error)) running {
	config.Server, config.Queue = cmp.Or(config.Server, serverURL), t.Name()
	config.Logger = cmp.Or(config.Logger, slog.New(slog.NewTextHandler(t.Output(), nil)))
	w := worker.New(config)
	worker.Activity(w, "work", fn)
	ctx, stop := context.WithCancel(t.Context())
	var err error
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		err = w.Run(ctx)
	}()
	r := running{stop, func() error {
		receive(t, ended)
		return err
	}}
	t.Cleanup(func() { _ = r.wait() })
	return r
}

// call and ending are the input and the result of the guest's workflow "call".
type call struct {
	Queue    string
	Input    any
	Attempts int
	Timeout  time.Duration
}

type ending struct {
	Result json.RawMessage
	Error  *worker.Error
}

func start(t *testing.T, in call) *client.Workflow {
	t.Helper()
	in.Queue = t.Name()
	w, err := c.Start(t.Context(), "call", in)
	must(t, err)
	return w
}

func endOf(t *testing.T, w *client.Workflow) (e ending) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	must(t, w.Result(ctx, &e))
	return e
}

func wantResult(t *testing.T, w *client.Workflow, want string) {
	t.Helper()
	if e := endOf(t, w); string(e.Result) != want {
		t.Errorf("got the result %s and the error %v, want %s", e.Result, e.Error, want)
	}
}

func isRegistered(t *testing.T, id string) bool {
	t.Helper()
	workers, err := c.Workers(t.Context())
	must(t, err)
	return slices.ContainsFunc(workers, func(w client.Worker) bool { return w.ID == id })
}

// proxy returns the URL of a way to the server on which alter sees each reply
// with the path that it answers. If alter returns an error, the reply is lost.
func proxy(t *testing.T, alter func(path string, resp *http.Response, body *[]byte) error) string {
	target, err := url.Parse(serverURL)
	must(t, err)
	p := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) },
		ModifyResponse: func(resp *http.Response) error {
			body, err := io.ReadAll(resp.Body)
			_ = resp.Body.Close()
			err = cmp.Or(err, alter(resp.Request.URL.Path, resp, &body))
			resp.Body, resp.ContentLength = io.NopCloser(bytes.NewReader(body)), -1
			resp.Header.Del("Content-Length")
			return err
		},
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
	})
	t.Cleanup(p.Close)
	return p.URL
}
