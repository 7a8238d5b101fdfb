package simulation

import (
	"bytes"
	"context"
	"go/version"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/host/internal/catalog"
	"github.com/reprise-engine/reprise/host/internal/limits"
	"github.com/reprise-engine/reprise/host/internal/memstore"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/wasm/build"
	"github.com/reprise-engine/reprise/wasm/sandbox"
)

const (
	compileCacheVariable = "REPRISE_TEST_COMPILE_CACHE"
	guestVariable        = "REPRISE_SIMULATION_GUEST"

	// fleeting is a namespace whose closed runs are kept for retention.
	fleeting  = "fleeting"
	retention = time.Hour
)

var secretKey = bytes.Repeat([]byte{7}, 32)

// prepare builds the program, and the guest that it runs.
func prepare(t *testing.T) string {
	t.Helper()
	if lang := version.Lang(runtime.Version()); lang != "go1.26" && lang != "go1.27" {
		t.Skipf("the edits in program_test.go are for Go 1.26 and 1.27, and this is %s", runtime.Version())
	}
	must(t, buildGuest())
	path, err := program()
	must(t, err)
	return path
}

// buildGuest compiles it too, on every processor, which the programs would each do on one.
var buildGuest = sync.OnceValue(func() error {
	wasm, err := build.Module(context.Background(), "../../testdata/guest", build.Options{})
	if err != nil {
		return err
	}
	path := filepath.Join(scratch, "guest.wasm")
	if err := os.WriteFile(path, wasm, 0o600); err != nil {
		return err
	}
	code, err := loadCode(wasm)
	if err != nil {
		return err
	}
	_ = code.runtime.Close(context.Background())
	return os.Setenv(guestVariable, path)
})

// code is two editions of the guest, whose language is in host/testdata/guest/script.go. All seeds share it.
type code struct {
	runtime  *sandbox.Runtime
	editions [2][]byte
	modules  [2]*sandbox.Module
}

func loadCode(wasm []byte) (c *code, err error) {
	c = &code{editions: [2][]byte{wasm, bytes.Replace(wasm, []byte("this is edition 1"), []byte("this is edition 2"), 1)}}
	c.runtime, err = sandbox.New(context.Background(), sandbox.Config{CacheDir: os.Getenv(compileCacheVariable)})
	for i := 0; i < len(c.editions) && err == nil; i++ {
		c.modules[i], err = c.runtime.Load(context.Background(), c.editions[i])
	}
	return c, err
}

// deployed returns the store that each seed starts with a copy of.
func (c *code) deployed(t *testing.T) *memstore.Store {
	ctx, template := t.Context(), memstore.New()
	l, err := limits.Limits{}.Resolve()
	must(t, err)
	books := catalog.New(rows.Store{Store: template}, c.runtime, &l, secretKey)
	_, err = books.CreateNamespace(ctx, catalog.Namespace{Name: fleeting, RetentionMS: retention.Milliseconds()})
	must(t, err)
	for _, namespace := range []string{catalog.DefaultNamespace, fleeting} {
		must(t, books.SetSecret(ctx, namespace, "token", []byte("opened")))
		_, err = books.Deploy(ctx, namespace, c.editions[0], catalog.Settings{Secrets: []string{"token"}, AllowHTTP: []string{service}}, false, 1)
		must(t, err)
	}
	_, err = books.Store(ctx, catalog.DefaultNamespace, c.editions[1], 1)
	must(t, err)
	return template
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
