package build

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"go/version"
	"os"
	"path"
	"path/filepath"
	"strings"
)

var (
	//go:embed overlay/runtime.go.tmpl
	runtimeAddition string
	//go:embed overlay/context.go.tmpl
	contextAddition string
	//go:embed overlay/time.go.tmpl
	timeAddition string
	//go:embed overlay/http.go.tmpl
	httpAddition string
)

// overlayFiles returns the files that replace or join those of the standard
// library, by their path under GOROOT/src.
func overlayFiles(tc toolchain) (map[string]string, error) {
	files := map[string]string{
		"runtime/reprise.go":  runtimeAddition,
		"context/reprise.go":  contextAddition,
		"time/reprise.go":     timeAddition,
		"net/http/reprise.go": httpAddition,
	}
	for _, e := range edits {
		if e.only != "" && e.only != version.Lang(tc.version) {
			continue
		}
		text, ok := files[e.file]
		if !ok {
			data, err := os.ReadFile(filepath.Join(tc.root, "src", e.file))
			if err != nil {
				return nil, fmt.Errorf("read the standard library of %s: %w", tc.version, err)
			}
			text = strings.ReplaceAll(string(data), "\r\n", "\n")
		}
		if n := strings.Count(text, e.old); n != 1 {
			return nil, fmt.Errorf("the standard library of %s is not as reprise expects: the edit %q matches %s %d times, not once; set GOTOOLCHAIN=%s to build with a Go that is known to fit",
				tc.version, e.name, e.file, n, fallbackToolchain)
		}
		files[e.file] = strings.Replace(text, e.old, e.new, 1)
	}
	return files, nil
}

// writeOverlay returns the file to give to `go build -overlay`, and whether
// this is its first use.
func writeOverlay(tc toolchain, cache string) (file string, fresh bool, err error) {
	files, err := overlayFiles(tc)
	if err != nil {
		return "", false, err
	}
	replace := make(map[string]string, len(files))
	for name, text := range files {
		stored, _, err := store(cache, path.Base(name), []byte(text))
		if err != nil {
			return "", false, fmt.Errorf("write the overlay: %w", err)
		}
		replace[filepath.Join(tc.root, "src", name)] = stored
	}
	index, err := json.Marshal(struct{ Replace map[string]string }{replace})
	if err != nil {
		return "", false, err
	}
	if file, fresh, err = store(cache, "overlay.json", index); err != nil {
		return "", false, fmt.Errorf("write the overlay: %w", err)
	}
	return file, fresh, nil
}
