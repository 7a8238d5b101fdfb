package client_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/sdk/client"
)

// c calls a real server, on which the module at modulePath is deployed.
var (
	c          *client.Client
	modulePath string
)

func TestMain(m *testing.M) {
	if err := withServer(func() { m.Run() }); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// withServer goes through the built program, because the SDK may not import the host.
func withServer(test func()) error {
	dir, err := os.MkdirTemp("", "client")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	binary := filepath.Join(dir, "reprise.exe")
	modulePath = filepath.Join(dir, "guest.wasm")
	if err := run("go", "build", "-o", binary, "../../cmd/reprise"); err != nil {
		return err
	}
	if err := run(binary, "build", "testdata/guest", "-o", modulePath); err != nil {
		return err
	}

	server := command(binary, "serve", "--listen", "127.0.0.1:0", "--data", dir)
	log, err := server.StderrPipe()
	if err != nil {
		return err
	}
	if err := server.Start(); err != nil {
		return err
	}
	defer func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	}()
	address, err := listenAddress(log)
	if err != nil {
		return err
	}
	if err := run(binary, "deploy", modulePath, "--server", address); err != nil {
		return err
	}
	if c, err = client.New(client.Config{Server: address}); err == nil {
		test()
	}
	return err
}

func listenAddress(log io.Reader) (string, error) {
	lines := bufio.NewScanner(log)
	for lines.Scan() {
		if _, address, ok := strings.Cut(lines.Text(), "listening addr="); ok {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return address, nil
		}
		fmt.Fprintln(os.Stderr, lines.Text())
	}
	return "", errors.New("the server ended before it listened")
}

func command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "REPRISE_") })
	return cmd
}

func run(program string, args ...string) error {
	if out, err := command(program, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s %v: %w\n%s", program, args, err, out)
	}
	return nil
}
