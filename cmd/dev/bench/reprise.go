package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/reprise-engine/reprise/cmd/dev/harness"
	"github.com/reprise-engine/reprise/sdk/client"
)

// repriseEngine is `reprise serve` with its default settings, called over HTTP.
type repriseEngine struct {
	program, data, storeURL string

	server  *harness.Server // nil while it is down, and for a host in this process
	address string
	client  *client.Client
}

// openReprise uses the site's own kind of store if kind is empty.
func openReprise(language, kind string) opener {
	return func(ctx context.Context, s *site) (contender, error) {
		module, err := s.buildGuest(ctx, language)
		if err != nil {
			return contender{}, err
		}
		kind := cmp.Or(kind, s.kind)
		hosts, err := s.newHostsOn(ctx, kind, module, 1)
		if err != nil {
			return contender{}, err
		}
		return contender{engine: hosts[0], pids: []int{hosts[0].pid()}, database: s.databasePID(kind), storeURL: hosts[0].storeURL}, nil
	}
}

func (e *repriseEngine) serve(ctx context.Context) (err error) {
	if e.server, err = harness.Serve(ctx, e.program, e.data, e.storeURL); err != nil {
		return err
	}
	return e.connect(e.server.Address)
}

func (e *repriseEngine) connect(address string) (err error) {
	e.address = address
	e.client, err = client.New(client.Config{Server: address, RetryFor: -1}) // A retry would hide a fault.
	return err
}

func (e *repriseEngine) pid() int { return e.server.Cmd.Process.Pid }

func (e *repriseEngine) deploy(ctx context.Context, module string, options client.DeployOptions) error {
	wasm, err := os.ReadFile(module)
	if err != nil {
		return err
	}
	_, err = e.client.Deploy(ctx, wasm, options)
	return err
}

func (e *repriseEngine) run(ctx context.Context, workflow string, input, output any) error {
	_, err := e.client.Execute(ctx, workflow, input, output)
	return err
}

// statOf adds up one of the hosts' counters.
func statOf(ctx context.Context, name string, hosts ...*repriseEngine) (total int64, _ error) {
	for _, host := range hosts {
		var stats map[string]int64
		if err := host.call(ctx, http.MethodGet, "/stats", nil, &stats); err != nil {
			return 0, err
		}
		count, counted := stats[name]
		if !counted {
			return 0, fmt.Errorf("GET /api/stats gave no count of %s", name)
		}
		total += count
	}
	return total, nil
}

// call makes a request that the client has no method for, as a worker would. body and reply may be nil.
func (e *repriseEngine) call(ctx context.Context, method, path string, body fields, reply any) error {
	var data []byte
	if body != nil {
		data, _ = json.Marshal(body) // It holds only plain values.
	}
	req, err := http.NewRequestWithContext(ctx, method, "http://"+e.address+"/api"+path, bytes.NewReader(data))
	if err != nil {
		return err
	}
	req.Header.Set("X-Durable-Workflow-Protocol-Version", "1.20")
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer func() { _ = resp.Body.Close() }()
	data, err = io.ReadAll(resp.Body)
	if err != nil || resp.StatusCode/100 != 2 {
		return errors.Join(err, fmt.Errorf("%s /api%s: %s: %.300s", method, path, resp.Status, data))
	}
	return json.Unmarshal(data, &reply)
}

// fields is a JSON object.
type fields = map[string]any

// kill stops the server with no grace for its work. Its plugins end with it.
func (e *repriseEngine) kill() {
	_ = e.server.Cmd.Process.Kill() // It may have ended already.
	<-e.server.Exited
	e.server = nil
}

// close stops the server, and shows its warnings.
func (e *repriseEngine) close() error {
	if e.server == nil {
		return nil
	}
	err := e.server.Stop()
	for line := range strings.Lines(e.server.Stderr.String()) {
		if !strings.Contains(line, "level=INFO") {
			fmt.Fprint(os.Stderr, line)
		}
	}
	e.server = nil
	return err
}
