package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"time"

	"github.com/google/uuid"

	"github.com/reprise-engine/reprise/cmd/dev/bench/work"
	"github.com/reprise-engine/reprise/cmd/dev/harness"
	"github.com/reprise-engine/reprise/cmd/dev/testdb"
)

// restateEngine is Restate's server, called over HTTP, with a service on its Go SDK in another process.
type restateEngine struct{ ingress string }

// findRestate does not run it, not even for its version.
func findRestate() (string, error) {
	program, err := exec.LookPath("restate-server")
	if err != nil {
		return "", fmt.Errorf("%w: %w", testdb.ErrNotInstalled, err)
	}
	return program, nil
}

// openRestate refuses a network that leads anywhere: Restate asks for its latest release at each start, with no switch for that.
func openRestate(interfaces func() ([]net.Interface, error)) opener {
	return func(ctx context.Context, s *site) (c contender, _ error) {
		if err := onlyLoopback(interfaces); err != nil {
			return c, err
		}
		program, err := findRestate()
		if err != nil {
			return c, err
		}
		serviceProgram, err := s.buildProgram(ctx, "restate-service")
		if err != nil {
			return c, err
		}
		data, err := os.MkdirTemp(s.dir, "restate")
		if err != nil {
			return c, err
		}
		var addresses [4]string
		for i := range addresses {
			port, err := freePort()
			if err != nil {
				return c, err
			}
			addresses[i] = "127.0.0.1:" + port
		}
		node, ingress, admin, address := addresses[0], addresses[1], addresses[2], addresses[3]
		server := exec.Command(program, "--default-num-partitions", "1", "--base-dir", data, "--no-logo", "--log-filter", "warn",
			"--listen-mode", "tcp", "--bind-address", node, "--advertised-host", "127.0.0.1")
		server.Env = []string{
			"HOME=" + data, "RESTATE_DISABLE_TELEMETRY=true", "DO_NOT_TRACK=1",
			"RESTATE_INGRESS__BIND_ADDRESS=" + ingress, "RESTATE_ADMIN__BIND_ADDRESS=" + admin,
		}
		service := exec.Command(serviceProgram, address)
		service.Env = []string{work.StubVariable + "=" + s.stub.URL}
		var logs []any
		for _, cmd := range []*exec.Cmd{server, service} {
			p, err := harness.Start(cmd)
			if err != nil {
				return c, err
			}
			s.atEnd(func() error {
				err := cmd.Process.Kill()
				<-p.Exited
				return err
			})
			logs = append(logs, &p.Stderr)
		}
		c = contender{engine: restateEngine{"http://" + ingress}, pids: []int{server.Process.Pid}, worker: service.Process.Pid}
		err = untilReady(ctx, func() error {
			if _, err := work.Post(ctx, "http://"+admin+"/deployments", "application/json", []byte(`{"uri":"http://`+address+`"}`)); err != nil {
				return err
			}
			return w1(ctx, c.engine)
		})
		if err != nil {
			return c, errors.Join(err, errors.New(fmt.Sprint(logs...)))
		}
		return c, nil
	}
}

// untilReady repeats a request to a server that is starting.
func untilReady(ctx context.Context, try func() error) error {
	for giveUp := time.Now().Add(2 * time.Minute); ; pause(ctx, 100*time.Millisecond) {
		if err := try(); err == nil || ctx.Err() != nil || time.Now().After(giveUp) {
			return err
		}
	}
}

func (e restateEngine) run(ctx context.Context, workflow string, input, output any) error {
	body, err := json.Marshal(input)
	if err != nil {
		return err
	}
	reply, err := work.Post(ctx, e.ingress+"/"+workflow+"/"+uuid.NewString()+"/run", "application/json", body)
	if err != nil {
		return err
	}
	return json.Unmarshal(reply, output)
}
