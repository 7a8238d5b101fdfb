package worker_test

import (
	"context"
	"fmt"
	"os"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/harness"
	"github.com/reprise-engine/reprise/sdk/client"
)

// c calls the real server at serverURL, on which testdata/guest is deployed.
var (
	c         *client.Client
	serverURL string
)

func TestMain(m *testing.M) {
	err := harness.With(context.Background(), func(address string) (err error) {
		serverURL = "http://" + address
		if c, err = client.New(client.Config{Server: address}); err == nil {
			m.Run()
		}
		return err
	}, "testdata/guest")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
