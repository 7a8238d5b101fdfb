package client_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/harness"
	"github.com/reprise-engine/reprise/sdk/client"
)

// c calls a real server, on which the module at modulePath is deployed.
var (
	c          *client.Client
	modulePath string
)

func TestMain(m *testing.M) {
	if err := runOnServer(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runOnServer(m *testing.M) error {
	wasm, err := harness.Module("testdata/guest")()
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "client")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	modulePath = filepath.Join(dir, "guest.wasm")
	if err := os.WriteFile(modulePath, wasm, 0o600); err != nil {
		return err
	}
	return harness.With(context.Background(), func(address string) (err error) {
		if c, err = client.New(client.Config{Server: address}); err == nil {
			m.Run()
		}
		return err
	}, modulePath)
}
