package main

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/plugins/rpc"
	"github.com/reprise-engine/reprise/plugins/store"
)

const serveArg = "serve-plugin"

// TestMain lets the test binary be the plugin, which saves building one.
func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == serveArg {
		main()
	}
	os.Exit(m.Run())
}

func launch(t *testing.T, url string) (store.Store, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return rpc.LaunchStore(t.Context(), rpc.Plugin{Path: self, Args: []string{serveArg}, URL: url})
}

func TestContractAsPlugin(t *testing.T) {
	url := tempURL(t)
	checkContract(t, func() (store.Store, error) { return launch(t, url) })
}

func TestSecondProcessIsRefused(t *testing.T) {
	second, err := launch(t, "bolt:"+openTemp(t).db.Path())
	if err == nil {
		_ = second.Close()
		t.Fatal("a second process opened the file")
	}
	if !errors.Is(err, store.ErrUnavailable) || !strings.Contains(err.Error(), "locked by another process") {
		t.Errorf("got %v, want ErrUnavailable that says the file is locked", err)
	}
}
