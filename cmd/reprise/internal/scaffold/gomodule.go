package scaffold

import (
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"go/version"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/reprise-engine/reprise/wasm/build"
)

// A GoModule is one that the user already has.
type GoModule struct {
	// root is absolute.
	root string
	file *modfile.File
}

// FindGoModule returns the module that dir is in, or would be in if it were made. It
// returns nil if there is none, or only reprise's own, which cannot require a copy of itself.
func FindGoModule(dir string) (*GoModule, error) {
	root, err := findAbove(dir, "go.mod")
	// The go command too ignores a go.mod in the temporary folder itself.
	if root == "" || root == filepath.Clean(os.TempDir()) || err != nil {
		return nil, err
	}
	m, err := readGoModule(root)
	if err != nil || m.file.Module == nil || m.file.Module.Mod.Path == sdkModule {
		return nil, err
	}
	return m, nil
}

func readGoModule(root string) (*GoModule, error) {
	m := &GoModule{root: root}
	return m, m.reread()
}

// Add gives the module a sample project in or below dir, and the SDK. It only makes files and adds
// to them. It returns the project's folder, and a sentence for each change, even with an error.
func (m *GoModule) Add(dir string) (project string, done []string, err error) {
	project, isNew, err := chooseFolder(dir)
	if err != nil {
		return "", nil, err
	}
	steps := []func() (string, error){m.copySDK, m.requireSDK, m.settleWorkspace, m.vendorSDK}
	if isNew {
		if err := m.checkCopyIsCurrent(); err != nil {
			return "", nil, err
		}
		steps = append(steps, func() (string, error) { return m.addSample(project) })
	}
	for _, step := range append(steps, m.ignoreData) {
		did, err := step()
		if err != nil {
			return "", done, err
		}
		if did != "" {
			done = append(done, did)
		}
	}
	if len(done) == 0 {
		return "", nil, fmt.Errorf("%s is not empty, and is a project already, so nothing was changed: for a newer SDK, use `reprise sdk update`", project)
	}
	return project, done, nil
}

// chooseFolder keeps the sample apart from code that is there.
func chooseFolder(dir string) (folder string, isNew bool, err error) {
	for _, folder = range []string{dir, filepath.Join(dir, "workflows")} {
		if err := checkFolder(folder); err != nil {
			return "", false, err
		}
		if isNew = !build.IsProject(folder); isNew || importsSDK(folder) {
			return folder, isNew, nil
		}
	}
	return "", false, fmt.Errorf("%s and %s both hold other code: name a new folder in the module", dir, folder)
}

func importsSDK(dir string) bool {
	entries, _ := os.ReadDir(dir) // IsProject has read it.
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), ".go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(dir, entry.Name()), nil, parser.ImportsOnly)
		if err != nil || file.Name.Name != "main" {
			continue
		}
		for _, imported := range file.Imports {
			if strings.Contains(imported.Path.Value, sdkModule+"/sdk/work") {
				return true
			}
		}
	}
	return false
}

// goVersion is the go line that the module's copy of the SDK may have.
func (m *GoModule) goVersion() string {
	switch {
	case m.file.Go == nil:
		return "1.16" // The go command assumes it.
	case version.Compare("go"+m.file.Go.Version, "go"+sdkGoVersion) < 0:
		return m.file.Go.Version
	}
	return sdkGoVersion
}

// required is the version of the SDK that go.mod requires, or empty.
func (m *GoModule) required() string {
	for _, r := range m.file.Require {
		if r.Mod.Path == sdkModule {
			return r.Mod.Version
		}
	}
	return ""
}

// replacement is what the directives put in the SDK's place, or empty.
func replacement(directives []*modfile.Replace) string {
	i := slices.IndexFunc(directives, func(r *modfile.Replace) bool { return r.Old.Path == sdkModule })
	if i < 0 {
		return ""
	}
	return directives[i].New.Path
}

// usesCopy is false for a module that has the SDK from somewhere else.
func (m *GoModule) usesCopy() bool {
	if path := replacement(m.file.Replace); path != "" {
		return resolve(m.root, path) == m.copyDir()
	}
	return m.required() == "" || m.required() == "v0.0.0"
}

func (m *GoModule) copyDir() string { return filepath.Join(m.root, sdkDir) }

func (m *GoModule) hasCopy() bool { return m.usesCopy() && languageOfCopy(m.copyDir()) == "go" }

func (m *GoModule) newSDK() (files, error) {
	source, err := newSDK("go")
	source.fitTo(m.goVersion())
	return source, err
}

// checkCopyIsCurrent refuses a copy with which the sample might not compile.
func (m *GoModule) checkCopyIsCurrent() error {
	if !m.hasCopy() {
		return nil
	}
	source, err := m.newSDK()
	written, readErr := readChecksums(m.copyDir())
	if err := errors.Join(err, readErr); err != nil || maps.Equal(written, source.checksums()) {
		return err
	}
	return fmt.Errorf("%s is another version of the SDK: first run `reprise sdk update` in the module", shown(m.copyDir()))
}

func (m *GoModule) copySDK() (string, error) {
	if !m.usesCopy() || m.hasCopy() {
		return "", nil
	}
	if checkEmpty(m.copyDir()) != nil {
		return "", fmt.Errorf("the Go SDK belongs in %s, which holds something else: move that, or give --new-module", shown(m.copyDir()))
	}
	source, err := m.newSDK()
	if err != nil {
		return "", err
	}
	return "Copied the SDK to " + shown(m.copyDir()), source.withChecksums().create(m.copyDir())
}

func (m *GoModule) requireSDK() (string, error) {
	var lines []string
	if m.required() == "" {
		lines = append(lines, "require "+sdkModule+" v0.0.0")
	}
	if m.usesCopy() && replacement(m.file.Replace) == "" {
		lines = append(lines, "// The SDK is a copy that `reprise init` wrote.\nreplace "+sdkModule+" => ./"+sdkDir)
	}
	if len(lines) == 0 {
		return "", nil
	}
	path := filepath.Join(m.root, "go.mod")
	if err := appendLines(path, strings.Join(lines, "\n\n")); err != nil {
		return "", err
	}
	return "Added the SDK to " + shown(path), m.reread()
}

func (m *GoModule) reread() error {
	path := filepath.Join(m.root, "go.mod")
	content, err := os.ReadFile(path)
	if err == nil {
		m.file, err = modfile.Parse(shown(path), content, nil)
	}
	return err
}

// addSample leaves out the template's test, which would fail the module's own `go test ./...` wherever reprise is not installed.
func (m *GoModule) addSample(dir string) (string, error) {
	source, err := templates.ReadFile("templates/go/main.go.tmpl")
	sample := files{"main.go": source}
	sample.fitTo(m.goVersion())
	return "Wrote a sample workflow in " + filepath.Join(dir, "main.go"), errors.Join(err, sample.create(dir))
}

var ignoresData = regexp.MustCompile(`(?m)^(\*\*/)?\.reprise/?\s*$`)

func (m *GoModule) ignoreData() (string, error) {
	path := filepath.Join(m.root, ".gitignore")
	if have, err := readIfExists(path); err != nil || ignoresData.Match(have) {
		return "", err
	}
	return "Added .reprise/ to " + shown(path), appendLines(path, "# The runs and the secret key of reprise", ".reprise/")
}

// resolve reads a path that is written in a file in dir.
func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
