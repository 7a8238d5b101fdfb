package client_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/reprise-engine/reprise/sdk/client"
	"github.com/reprise-engine/reprise/sdk/internal/testserver"
)

// c calls a real server, on which the module at modulePath is deployed.
var (
	c          *client.Client
	modulePath string
)

func TestMain(m *testing.M) {
	err := testserver.With("testdata/guest", func(address, module string) (err error) {
		modulePath = module
		if c, err = client.New(client.Config{Server: address}); err == nil {
			m.Run()
		}
		return err
	})
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
