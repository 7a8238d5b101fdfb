package scaffold

import (
	"bytes"
	"embed"
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/reprise-engine/reprise/sdk"
	"github.com/reprise-engine/reprise/wasm"
)

// templates has a folder for each language, laid out as its project is, with .tmpl after each name.
// None depends on the name of the project's folder, which need not be a valid module path.
//
//go:embed all:templates
var templates embed.FS

// A project is the content of each file, by its path with slashes.
type project map[string][]byte

// sdkDir is where a project keeps its copy of the SDK, which is not published.
const sdkDir = "third_party/reprise"

// languages gives the function that adds each one's SDK to a project.
var languages = map[string]func(project) error{"c": addC, "go": addGo, "rust": addRust, "typescript": addTypeScript}

func newProject(lang string) (project, error) {
	license, err := templates.ReadFile("templates/LICENSE.tmpl")
	p := project{sdkDir + "/LICENSE": license}
	return p, errors.Join(err, p.add(".", templates, "templates/"+lang), languages[lang](p))
}

// add puts the files that are below the folder from into the project's folder dir. It leaves out the SDK's own tests.
func (p project) add(dir string, files fs.FS, from string) error {
	return fs.WalkDir(files, from, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasSuffix(name, "_test.go") {
			below := strings.TrimSuffix(strings.TrimPrefix(name, from+"/"), ".tmpl")
			p[path.Join(dir, below)], err = fs.ReadFile(files, name)
		}
		return err
	})
}

func addC(p project) error { //nolint:unparam // It has the type that languages needs.
	p[sdkDir+"/reprise.h"] = []byte(sdk.CHeader)
	return nil
}

func addGo(p project) error {
	const dir = sdkDir + "/sdk"
	return errors.Join(p.add(dir, sdk.GuestSource, "."), p.add(dir, sdk.TestSource, "."), p.add(sdkDir+"/wasm", wasm.ABISource, "."))
}

func addRust(p project) error {
	err := p.add(sdkDir, sdk.RustSource, "rust")
	// The project takes the conformance module's place in the SDK's workspace,
	// and so starts with the versions that were tested.
	p[sdkDir+"/Cargo.toml"], _, _ = bytes.Cut(p[sdkDir+"/Cargo.toml"], []byte("\n[workspace]"))
	p["Cargo.lock"] = bytes.Replace(p[sdkDir+"/Cargo.lock"], []byte(`name = "conformance"`), []byte(`name = "workflows"`), 1)
	delete(p, sdkDir+"/Cargo.lock")
	return err
}

func addTypeScript(p project) error { return p.add(sdkDir, sdk.TypeScriptSource, "typescript") }
