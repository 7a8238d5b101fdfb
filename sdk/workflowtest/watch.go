package workflowtest

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// `go test` reuses a result until a file changes that the test's own process has
// looked at. This file looks at those that only reprise reads.

const sourceTemplate = `{{if not .Standard}}{{.Dir}}
{{range .EmbedFiles}}{{$.Dir}}/{{.}}
{{end}}{{with .Module}}{{.GoMod}}
{{end}}{{end}}`

// watchSource watches the packages that the module in dir is built from.
func watchSource(dir string) {
	list := exec.Command("go", "list", "-e", "-deps", "-f", sourceTemplate, ".")
	list.Dir, list.Env = dir, append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	paths, err := list.Output()
	if err != nil {
		watchTree(dir)
	}
	for path := range strings.Lines(string(paths)) {
		watch(strings.TrimSpace(path))
	}
}

func watchTree(root string) {
	// Walking opens each folder. What cannot be read is for reprise to report.
	_ = filepath.WalkDir(root, func(string, fs.DirEntry, error) error { return nil })
	watch(root)
}

// watch watches a file, or the size and time of each file in a folder.
func watch(path string) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		_, _ = os.ReadDir(path)
	}
}
