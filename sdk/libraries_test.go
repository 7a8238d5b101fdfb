package sdk_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/harness"
	"github.com/reprise-engine/reprise/cmd/dev/testtools"
	"github.com/reprise-engine/reprise/sdk/client"
	"github.com/reprise-engine/reprise/sdk/workflow"
	"github.com/reprise-engine/reprise/wasm/build"
)

func TestLibrariesNeedOnlyTheirURL(t *testing.T) {
	testtools.Need(t, testtools.GoModules)
	stub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); !strings.Contains(string(body), "Ada") {
			t.Errorf("%s got %q", r.URL, body)
		}
		_, _ = io.WriteString(w, `{"id":"made","QueueUrl":"made"}`)
	}))
	defer stub.Close()
	wasm, err := build.Module(t.Context(), librariesProject(t), build.Options{})
	if err != nil {
		t.Fatal(err)
	}
	err = harness.With(t.Context(), func(address string) error {
		c, err := client.New(client.Config{Server: address})
		if err != nil {
			return err
		}
		if _, err := c.Deploy(t.Context(), wasm, client.DeployOptions{AllowHTTP: []string{stub.Listener.Addr().String()}}); err != nil {
			return err
		}
		for _, library := range []string{"stripe", "aws"} {
			got, err := client.Execute(t.Context(), c, workflow.Remote[string, string](library), stub.URL)
			if got != "made" || err != nil {
				t.Errorf("%s gave %q, %v", library, got, err)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

// librariesProject is a module apart, which keeps the libraries out of reprise's own.
func librariesProject(t *testing.T) string {
	dir := t.TempDir()
	for _, name := range []string{"go.mod", "main.go"} {
		text, err := os.ReadFile("testdata/libraries/" + name + ".tmpl")
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), text, 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, args := range [][]string{
		{"mod", "edit", "-replace", "github.com/reprise-engine/reprise=" + harness.Checkout()},
		{"list", "-mod=mod", "-deps", "."}, // It fetches only what the build needs.
	} {
		cmd := harness.Command(t.Context(), "go", args...)
		cmd.Dir = dir
		if _, err := harness.Output(cmd); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}
