package guestcheck

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"

	"github.com/reprise-engine/reprise/sdk/worker"
)

const (
	greeting = "héllo, \"world\""
	secret   = "s3cret ключ"
)

// padding makes a reply arrive in several reads, which split its characters.
var padding = strings.Repeat("日本語", 20_000)

// outside is the world that the module's activities and remote calls reach.
type outside struct {
	web *httptest.Server
	// broken holds the arguments, as JSON, on which the remote activity fails.
	broken sync.Map
}

func newOutside() *outside {
	return &outside{web: httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // One that is cut short fails the case.
		w.WriteHeader(http.StatusCreated)
		_, _ = fmt.Fprintf(w, "%s %s %s %s", r.Method, body, r.Header.Get("X-Key"), padding)
	}))}
}

func (o *outside) close() error {
	o.web.Close()
	return nil
}

func (o *outside) work(ctx context.Context, server string, logger *slog.Logger) {
	w := worker.New(worker.Config{Server: server, Queue: "conformance", Logger: logger, Grace: -1})
	worker.Activity(w, "outside", func(_ context.Context, v json.RawMessage) ([]json.RawMessage, error) {
		if _, broken := o.broken.Load(string(v)); broken {
			return nil, &worker.Error{Type: "broken", Message: "it is broken", Details: json.RawMessage(`{"code":7}`)}
		}
		return []json.RawMessage{v}, nil
	})
	// If the host refuses the worker, the cases that need it say what they wait for.
	_ = w.Run(ctx)
}
