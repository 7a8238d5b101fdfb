package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reprise-engine/reprise/sdk/client"
)

// repriseEngine is `reprise serve` with its default settings, called over HTTP.
type repriseEngine struct {
	server  *exec.Cmd
	logged  chan struct{} // closed when the server's log ends
	address string
	client  *client.Client
}

func openReprise(ctx context.Context, dir string, o options) (engine, error) {
	module, err := buildGuest(ctx, dir, o)
	if err != nil {
		return nil, err
	}
	e, err := serve(ctx, dir, "", o)
	if err != nil {
		return nil, err
	}
	if err := e.deploy(ctx, module); err != nil {
		return nil, errors.Join(err, e.close())
	}
	return e, nil
}

func buildGuest(ctx context.Context, dir string, o options) (module string, _ error) {
	module = filepath.Join(dir, "guest.wasm")
	if out, err := exec.CommandContext(ctx, o.reprise, "build", "guest", "-o", module).CombinedOutput(); err != nil {
		return "", fmt.Errorf("build the guest, which is in cmd/bench: %w\n%s", err, out)
	}
	return module, nil
}

// serve starts a host. Without a storeURL it uses SQLite in dir.
func serve(ctx context.Context, dir, storeURL string, o options) (*repriseEngine, error) {
	e := &repriseEngine{server: exec.Command(o.reprise, "serve", "--listen", "127.0.0.1:0", "--data", dir), logged: make(chan struct{})}
	// A variable could point it at a real store.
	e.server.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "REPRISE_") })
	if storeURL != "" { // It may hold a password, so it is no argument.
		e.server.Env = append(e.server.Env, "REPRISE_STORE="+storeURL)
	}
	log, err := e.server.StderrPipe()
	if err != nil {
		return nil, err
	}
	if err := e.server.Start(); err != nil {
		return nil, err
	}
	if err := e.connect(ctx, log); err != nil {
		return nil, errors.Join(err, e.close())
	}
	return e, nil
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

func (e *repriseEngine) run(ctx context.Context, workflow, input string) (output string, err error) {
	w, err := e.client.Start(ctx, workflow, input)
	if err == nil {
		err = w.Result(ctx, &output)
	}
	return output, err
}

func (e *repriseEngine) commits(ctx context.Context) (int64, error) { return e.stat(ctx, "commits") }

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
