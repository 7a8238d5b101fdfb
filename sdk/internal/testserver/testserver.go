// Package testserver runs a real server for the SDK's tests. It goes through the
// built program, because the SDK may not import the host.
package testserver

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
)

// With calls test while a server listens at address. The package in the folder
// guest is deployed on it, and is in the file at modulePath.
func With(guest string, test func(address, modulePath string) error) error {
	dir, err := os.MkdirTemp("", "testserver")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	binary := filepath.Join(dir, "reprise.exe")
	modulePath := filepath.Join(dir, "guest.wasm")
	if err := run("go", "build", "-o", binary, "github.com/reprise-engine/reprise/cmd/reprise"); err != nil {
		return err
	}
	if err := run(binary, "build", guest, "-o", modulePath); err != nil {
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
	return test(address, modulePath)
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
