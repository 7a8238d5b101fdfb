package loadtest

import (
	"context"
	_ "embed"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/scaffold"
	"github.com/reprise-engine/reprise/sdk/client"
	"github.com/reprise-engine/reprise/wasm/build"
)

//go:embed main.go.tmpl
var w1Source []byte

// BuildW1 makes the module of a workflow with 3 activities in sequence, which do next to nothing.
func BuildW1(ctx context.Context) ([]byte, error) {
	dir, err := os.MkdirTemp("", "reprise-bench-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if err := scaffold.Init(dir, "go"); err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(dir, "main.go"), w1Source, 0o600); err != nil {
		return nil, err
	}
	return build.Module(ctx, dir, build.Options{})
}

// RunW1 runs it once, on 100 bytes, and checks the result.
func RunW1(ctx context.Context, c *client.Client) error {
	input, output := fmt.Sprintf("%0100d", rand.Uint64()), ""
	w, err := c.Execute(ctx, "W1", input, &output)
	if err == nil && output != input+"+++" {
		err = fmt.Errorf("the workflow %s gave the wrong result %.200q", w.ID, output)
	}
	return err
}
