package scaffold

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/testtools"
	"github.com/reprise-engine/reprise/wasm/build"
)

func add(dir string) (project string, err error) {
	m, err := FindGoModule(dir)
	if err == nil {
		project, _, err = m.Add(dir)
	}
	return project, err
}

const (
	userMod  = "module example.com/app\n\ngo 1.26.0\n"
	userMain = "package main\n\nfunc main() {}\n"
	userLib  = "package lib\n"
	// oldTest fails from go 1.22 on, where each turn of a loop has its own variable.
	oldTest = `package lib

import "testing"

func TestLoop(t *testing.T) {
	var all []*int
	for i := 0; i < 2; i++ {
		all = append(all, &i)
	}
	if all[0] != all[1] {
		t.Error("the language has changed")
	}
}
`
)

// withDependency is a module in dir that needs another.
func withDependency(dir, goVersion string) tree {
	return tree{
		path.Join(dir, "go.mod"):     "module example.com/app\n\ngo " + goVersion + "\n\nrequire example.com/dep v1.0.0\n\nreplace example.com/dep => ./dep\n",
		path.Join(dir, "lib.go"):     userLib + "\nimport _ \"example.com/dep\"\n",
		path.Join(dir, "dep/go.mod"): "module example.com/dep\n\ngo 1.16\n",
		path.Join(dir, "dep/dep.go"): "package dep\n",
	}
}

func with(a, b tree) tree {
	maps.Copy(a, b)
	return a
}

func TestAddingToAModuleBreaksNothing(t *testing.T) {
	for name, c := range map[string]struct {
		files tree
		// vendor is "mod" or "work", for the command that vendors. earlier is a module that has the SDK already.
		vendor, earlier string
		dir, project    string
		quick           bool
	}{
		"main at the root": {quick: true, dir: ".", project: "workflows", files: tree{
			"go.mod": userMod, "main.go": userMain, "README.md": "mine", ".gitignore": "bin",
		}},
		"no code at the root": {dir: ".", project: ".", files: tree{"go.mod": userMod, "lib/lib.go": userLib}},
		"new subfolder":       {dir: "cmd/jobs", project: "cmd/jobs", files: tree{"go.mod": strings.TrimSpace(userMod), "lib.go": userLib}},
		"main in a subfolder": {dir: "cmd/app", project: "cmd/app/workflows", files: tree{"go.mod": userMod, "cmd/app/main.go": userMain}},
		"CRLF": {dir: ".", project: "workflows", files: tree{
			"go.mod": strings.ReplaceAll(userMod, "\n", "\r\n"), "lib.go": userLib, ".gitignore": "bin\r\n",
		}},
		"go 1.21":        {dir: ".", project: "workflows", files: tree{"go.mod": "module app\n\ngo 1.21\n", "lib_test.go": oldTest}},
		"no go line":     {dir: ".", project: "workflows", files: tree{"go.mod": "module app\n", "lib_test.go": oldTest}},
		"go 1.26":        {dir: ".", project: "workflows", files: tree{"go.mod": "module app\n\ngo 1.26\n", "lib.go": userLib}},
		"vendor":         {quick: true, vendor: "mod", dir: ".", project: "workflows", files: withDependency(".", "1.26.0")},
		"old and vendor": {vendor: "mod", dir: ".", project: "workflows", files: with(withDependency(".", "1.16"), tree{"lib_test.go": oldTest})},
		"old workspace": {dir: "app", project: "app/workflows", files: with(withDependency("app", "1.21"), tree{
			"go.work": "go 1.21\n\nuse ./app\n", "app/lib_test.go": oldTest,
		})},
		"workspace with vendor": {vendor: "work", dir: "app", project: "app/workflows", files: with(withDependency("app", "1.26.0"), tree{
			"go.work": "go 1.26.0\n\nuse ./app\n",
		})},
		"second in a workspace": {vendor: "work", earlier: "first", dir: "app", project: "app/workflows", files: with(withDependency("app", "1.26.0"), tree{
			"go.work": "go 1.26.0\n\nuse ./app\nuse ./first\n", "first/go.mod": "module first\n\ngo 1.26.0\n",
		})},
	} {
		t.Run(name, func(t *testing.T) {
			if !c.quick {
				testtools.Long(t, "more layouts of a Go module")
			}
			t.Parallel()
			root := t.TempDir()
			c.files.writeTo(t, root)
			if c.earlier != "" {
				_, err := add(filepath.Join(root, c.earlier))
				must(t, err)
			}
			if c.vendor != "" {
				goIn(t, root, c.vendor, "vendor")
				tree{"vendor/example.com/dep/dep.go": "package dep // patched\n"}.writeTo(t, root)
			}
			before := readTree(t, root)

			project, err := add(filepath.Join(root, c.dir))
			must(t, err)
			if want := filepath.Join(root, c.project); project != want {
				t.Errorf("the project is in %s, want %s", project, want)
			}
			after := readTree(t, root)
			for name, content := range before {
				grows := slices.Contains([]string{"go.mod", "go.work", ".gitignore"}, path.Base(name))
				if after[name] != content && name != "vendor/modules.txt" && (!grows || !strings.HasPrefix(after[name], content)) {
					t.Errorf("%s was %q, and is %q", name, content, after[name])
				}
			}
			module, err := findAbove(project, "go.mod")
			must(t, err)
			if ignored := strings.Fields(read(t, module, ".gitignore")); !slices.Contains(ignored, ".reprise/") || c.files[".gitignore"] != "" && ignored[0] != "bin" {
				t.Errorf(".gitignore has %q", ignored)
			}

			if _, err := add(filepath.Join(root, c.dir)); err == nil || !strings.Contains(err.Error(), "a project already") {
				t.Errorf("a second time gave %v", err)
			}
			done, err := Update(project)
			if err != nil || len(done) != 1 || !strings.HasSuffix(done[0], "is up to date") || !maps.Equal(readTree(t, root), after) {
				t.Errorf("a second time and an update changed something: %q, %v", done, err)
			}

			for _, command := range []string{"build ./...", "vet ./...", "test ./...", "mod tidy", "vet ./..."} {
				goIn(t, module, strings.Fields(command)...)
			}
			_, err = build.Module(t.Context(), project, build.Options{})
			must(t, err)
		})
	}
}

func TestModuleKeepsAnSDKFromElsewhere(t *testing.T) {
	root := t.TempDir()
	mod := userMod + "require " + sdkModule + " v0.0.0\nreplace " + sdkModule + " => ../reprise\n"
	tree{"go.mod": mod}.writeTo(t, root)
	_, err := add(root)
	must(t, err)
	files := readTree(t, root)
	if names := slices.Sorted(maps.Keys(files)); !slices.Equal(names, []string{".gitignore", "go.mod", "main.go"}) || files["go.mod"] != mod {
		t.Errorf("the module has %q, and its go.mod is %q", names, files["go.mod"])
	}
}

func TestAddRefusesAndTouchesNothing(t *testing.T) {
	for want, files := range map[string]tree{
		"both hold other code": {"go.mod": userMod, "main.go": userMain, "workflows/lib.go": userLib},
		"workflows is a file":  {"go.mod": userMod, "main.go": userMain, "workflows": "mine"},
		"holds something else": {"go.mod": userMod, sdkDir + "/Cargo.toml": "mine"},
		"reprise sdk update":   {"go.mod": userMod, sdkDir + "/go.mod": string(sdkGoMod(sdkGoVersion))},
		"go.mod:4":             {"go.mod": userMod + "<<<<<<< HEAD\n"},
	} {
		root := t.TempDir()
		files.writeTo(t, root)
		if _, err := add(root); err == nil || !strings.Contains(err.Error(), want) || !maps.Equal(readTree(t, root), files) {
			t.Errorf("got %v, want %q and no change", err, want)
		}
	}
}

func TestOnlyAUsersModuleIsAddedTo(t *testing.T) {
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	tree{"go.mod": userMod}.writeTo(t, temporary)
	for _, dir := range []string{checkout, os.TempDir()} {
		if m, err := FindGoModule(filepath.Join(dir, "demo")); m != nil || err != nil {
			t.Errorf("%s gave %+v, %v", dir, m, err)
		}
	}
}
