package build

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/testtools"
	"github.com/reprise-engine/reprise/sdk"
)

// newTypeScriptProject returns a project with its own copy of the SDK, as `reprise init` makes one.
func newTypeScriptProject(t *testing.T, main string) string {
	t.Helper()
	dir := writeFiles(t, t.TempDir(), map[string]string{"main.ts": main, "package.json": `{"dependencies": {"reprise": "file:typescript"}}`})
	if err := os.CopyFS(dir, sdk.TypeScriptSource); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestTypeScriptGivesTheSameBytesInAnyFolder(t *testing.T) {
	testtools.Need(t, testtools.TypeScript)
	var modules [2][]byte
	for i := range modules {
		var err error
		modules[i], err = Module(t.Context(), newTypeScriptProject(t, `import { workflow } from "reprise"; workflow("w", () => 1);`), Options{})
		if err != nil {
			t.Fatal(err)
		}
	}
	if !bytes.Equal(modules[0], modules[1]) {
		t.Error("the second build gave other bytes")
	}
}

func TestTypeScriptMistakesGetClearMessages(t *testing.T) {
	testtools.Need(t, testtools.TypeScript)
	withManifest := func(text string) string {
		return writeFiles(t, t.TempDir(), map[string]string{"main.ts": "", "package.json": text})
	}
	for dir, want := range map[string]string{
		newTypeScriptProject(t, "\nimport \"node:fs\";"): "main.ts:2:7",
		withManifest(`{}`): `does not have "reprise" among its dependencies`,
		withManifest(`{"dependencies": {"reprise": "file:."}}`):                 "is not the TypeScript SDK",
		withManifest(`{"main": "x.ts", "dependencies": {"reprise": "file:."}}`): "has no x.ts",
	} {
		if _, err := Module(t.Context(), dir, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTypeScriptWithoutNodeSaysHowToInstallIt(t *testing.T) {
	t.Setenv("PATH", filepath.Join(t.TempDir(), "none"))
	_, nodeErr := Module(t.Context(), newTypeScriptProject(t, ""), Options{})
	for _, err := range []error{nodeErr, runNPM(t.Context(), t.TempDir(), "ci")} {
		if !errors.Is(err, ErrNoToolchain) || !strings.Contains(err.Error(), "apt install nodejs npm") {
			t.Errorf("got %v", err)
		}
	}
}
