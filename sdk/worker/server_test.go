package worker_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/reprise-engine/reprise/sdk/client"
	"github.com/reprise-engine/reprise/sdk/internal/testserver"
)

// c calls the real server at serverURL, on which testdata/guest is deployed.
var (
	c         *client.Client
	serverURL string
)

func TestMain(m *testing.M) {
	err := testserver.With("testdata/guest", func(address, _ string) (err error) {
		serverURL = "http://" + address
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
