package scaffold

import (
	"embed"
	"errors"
	"io/fs"
	"path"

	"github.com/reprise-engine/reprise/sdk"
	"github.com/reprise-engine/reprise/wasm"
)

func init() { languages["go"] = goProject }

//go:embed templates/LICENSE.tmpl templates/go/*.tmpl
var goTemplates embed.FS

// goFiles gives the template of each file. None depends on the folder's name,
// which need not be a valid module path.
var goFiles = map[string]string{
	".gitignore":        "go/gitignore.tmpl",
	"README.md":         "go/README.md.tmpl",
	"go.mod":            "go/go.mod.tmpl",
	"main.go":           "go/main.go.tmpl",
	"main_test.go":      "go/main_test.go.tmpl",
	sdkDir + "/go.mod":  "go/sdk.go.mod.tmpl",
	sdkDir + "/LICENSE": "LICENSE.tmpl",
}

func goProject() (project, error) {
	p := project{}
	for name, template := range goFiles {
		var err error
		if p[name], err = goTemplates.ReadFile("templates/" + template); err != nil {
			return nil, err
		}
	}
	return p, errors.Join(p.add(sdkDir+"/sdk", sdk.GuestSource), p.add(sdkDir+"/sdk", sdk.TestSource), p.add(sdkDir+"/wasm", wasm.ABISource))
}

func (p project) add(dir string, files fs.FS) error {
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			p[path.Join(dir, name)], err = fs.ReadFile(files, name)
		}
		return err
	})
}
