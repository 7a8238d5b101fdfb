package load_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/load"
	"github.com/reprise-engine/reprise/sdk/client"
)

// stall sends the beginning of a request on each of some connections, and then neither writes nor reads.
func (h *host) stall(connections int, request string) {
	for range connections {
		conn, err := new(net.Dialer).DialContext(h.ctx, "tcp", h.Address)
		h.must(err)
		h.t.Cleanup(func() { _ = conn.Close() })
		_, err = io.WriteString(conn, request)
		h.must(err)
	}
}

func TestClientsThatStallKeepNobodyOut(t *testing.T) {
	const chunks, chunkBytes = 4, 3 << 20
	h := newHost(t)
	c := h.namespace("busy")
	run := h.start(c, 1, "emit", load.Input{Count: chunks, Bytes: chunkBytes})[0]
	h.must(load.Expect(h.ctx, run, chunks))
	const head = " HTTP/1.1\r\nHost: localhost\r\nX-Namespace: busy\r\n"
	h.stall(count(4, 10), "POST /api/workflows"+head+"Content-Length: 16000000\r\n\r\n"+strings.Repeat(" ", 65<<10))
	for _, path := range []string{"/streams/out", "/messages", "/history/export?module=true"} {
		h.stall(count(10, 30), "GET /api/workflows/"+run.ID+path+head+"\r\n")
	}
	// The host would wait for those clients for longer than the test does.
	h.must(load.Run(h.ctx, c, "nap", load.Input{URL: strings.Repeat("x", chunkBytes)}, 1))
	var export bytes.Buffer
	h.must(run.Export(h.ctx, &export, client.ExportOptions{}))
	if !json.Valid(export.Bytes()) {
		t.Errorf("the export was cut after %d bytes", export.Len())
	}
}

func TestBodiesOfUnknownLength(t *testing.T) {
	h, requests := newHost(t), count(40, 100)
	c := h.namespace("busy")
	body := `{"workflow_type":"nap","input":[{}]}` + strings.Repeat(" ", 15<<20)
	h.must(load.Each(h.ctx, requests, requests, func(ctx context.Context, i int) error {
		url := "http://" + h.Address + "/api/workflows?namespace=busy"
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, io.MultiReader(strings.NewReader(body)))
		if err != nil {
			return err
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return nil //nolint:nilerr // A refusal closes the connection, perhaps before it has been read.
		}
		if status := response.StatusCode; status != http.StatusCreated && status != http.StatusServiceUnavailable {
			return fmt.Errorf("request %d: %s", i, response.Status)
		}
		return response.Body.Close()
	}))
	if h.runs(c, client.Filter{}) == 0 {
		t.Error("none was accepted")
	}
}
