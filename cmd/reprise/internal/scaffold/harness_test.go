package scaffold

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// goIn runs the go command offline. With -trimpath, projects in different folders share what is compiled.
func goIn(t *testing.T, dir string, args ...string) string {
	t.Helper()
	cmd := exec.Command("go", args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "GOPROXY=off", "GOFLAGS=-trimpath -buildvcs=false", "GOWORK=")
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("go %v: %v\n%s", args, err, out)
	}
	return string(out)
}

// tree holds files by their paths with slashes.
type tree map[string]string

func (files tree) writeTo(t *testing.T, dir string) {
	t.Helper()
	for name, content := range files {
		must(t, write(filepath.Join(dir, name), []byte(content), os.O_TRUNC))
	}
}

func readTree(t *testing.T, dir string) tree {
	t.Helper()
	files := tree{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = read(t, dir, name)
		}
		return err
	}))
	return files
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return string(content)
}
