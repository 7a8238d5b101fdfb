package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/reprise-engine/reprise/sdk/client"
)

// repriseEngine is `reprise serve` with its default settings, called over HTTP.
type repriseEngine struct {
	program, data, storeURL string

	server  *exec.Cmd     // nil while it is down
	logged  chan struct{} // closed when the server's log ends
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
		storeURL, err := s.newStoreOn(cmp.Or(kind, s.kind))
		if err != nil {
			return contender{}, err
		}
		host, err := s.newHost(ctx, storeURL)
		if err != nil {
			return contender{}, err
		}
		return contender{engine: host, pids: []int{host.server.Process.Pid}, storeURL: storeURL}, host.deploy(ctx, module)
	}
}

func (e *repriseEngine) serve(ctx context.Context) error {
	server := exec.Command(e.program, "serve", "--listen", "127.0.0.1:0", "--data", e.data)
	// A variable could point it at a real store. The URL may hold a password, so it is no argument.
	server.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "REPRISE_") }), "REPRISE_STORE="+e.storeURL)
	log, err := server.StderrPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		return err
	}
	e.server, e.logged = server, make(chan struct{})
	return e.connect(ctx, log)
}

// restart returns when the new process was started.
func (e *repriseEngine) restart(ctx context.Context) (time.Time, error) {
	if err := e.close(); err != nil {
		return time.Time{}, err
	}
	began := time.Now()
	return began, e.serve(ctx)
}

func (e *repriseEngine) connect(ctx context.Context, log io.Reader) (err error) {
	listening := make(chan string, 1)
	go func() {
		defer close(e.logged)
		for lines := bufio.NewScanner(log); lines.Scan(); {
			if _, address, ok := strings.Cut(lines.Text(), "listening addr="); ok {
				listening <- address
			} else if !strings.Contains(lines.Text(), "level=INFO") {
				fmt.Fprintln(os.Stderr, lines.Text())
			}
		}
	}()
	select {
	case e.address = <-listening:
	case <-e.logged:
		return errors.New("the server ended before it listened")
	case <-ctx.Done():
		return ctx.Err()
	}
	// A retry would hide a fault.
	e.client, err = client.New(client.Config{Server: e.address, RetryFor: -1})
	return err
}

func (e *repriseEngine) deploy(ctx context.Context, module string) error {
	wasm, err := os.ReadFile(module)
	if err != nil {
		return err
	}
	_, err = e.client.Deploy(ctx, wasm, client.DeployOptions{})
	return err
}

func (e *repriseEngine) run(ctx context.Context, workflow string, input, output any) error {
	_, err := e.client.Execute(ctx, workflow, input, output)
	return err
}

func (e *repriseEngine) stat(ctx context.Context, name string) (int64, error) {
	var stats map[string]int64
	err := e.get(ctx, "/stats", &stats)
	if _, counted := stats[name]; err == nil && !counted {
		err = fmt.Errorf("GET /api/stats gave no count of %s", name)
	}
	return stats[name], err
}

func (e *repriseEngine) get(ctx context.Context, path string, reply any) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+e.address+"/api"+path, nil)
	if err != nil {
		return err
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer func() { _ = resp.Body.Close() }()
	body, err := io.ReadAll(resp.Body)
	if err != nil || resp.StatusCode != http.StatusOK {
		return errors.Join(err, fmt.Errorf("GET /api%s: %s: %.300s", path, resp.Status, body))
	}
	return json.Unmarshal(body, reply)
}

func (e *repriseEngine) close() error {
	if e.server == nil {
		return nil
	}
	defer func() { e.server = nil }()
	interrupted := e.server.Process.Signal(os.Interrupt) == nil
	if !interrupted { // Windows has no such signal.
		_ = e.server.Process.Kill()
	}
	<-e.logged
	if err := e.server.Wait(); err != nil && interrupted {
		return fmt.Errorf("stop the server: %w", err)
	}
	return nil
}
