package scaffold

import (
	"embed"

	"github.com/reprise-engine/reprise/sdk"
)

func init() { languages["c"] = cProject }

//go:embed templates/LICENSE.tmpl templates/c/*.tmpl
var cTemplates embed.FS

// cFiles gives the template of each file.
var cFiles = map[string]string{
	".gitignore":        "c/gitignore.tmpl",
	"README.md":         "c/README.md.tmpl",
	"compile_flags.txt": "c/compile_flags.txt.tmpl",
	"main.c":            "c/main.c.tmpl",
	sdkDir + "/LICENSE": "LICENSE.tmpl",
}

func cProject() (project, error) {
	p := project{sdkDir + "/reprise.h": []byte(sdk.CHeader)}
	for name, template := range cFiles {
		var err error
		if p[name], err = cTemplates.ReadFile("templates/" + template); err != nil {
			return nil, err
		}
	}
	return p, nil
}
