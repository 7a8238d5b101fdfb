package scaffold

import (
	"embed"
	"io/fs"

	"github.com/reprise-engine/reprise/sdk"
)

func init() { languages["typescript"] = typeScriptProject }

//go:embed templates/LICENSE.tmpl templates/typescript/*.tmpl
var typeScriptTemplates embed.FS

var typeScriptFiles = map[string]string{
	".gitignore":        "typescript/gitignore.tmpl",
	"README.md":         "typescript/README.md.tmpl",
	"main.ts":           "typescript/main.ts.tmpl",
	"package.json":      "typescript/package.json.tmpl",
	"tsconfig.json":     "typescript/tsconfig.json.tmpl",
	sdkDir + "/LICENSE": "LICENSE.tmpl",
}

func typeScriptProject() (project, error) {
	p := project{}
	for name, template := range typeScriptFiles {
		var err error
		if p[name], err = typeScriptTemplates.ReadFile("templates/" + template); err != nil {
			return nil, err
		}
	}
	source, err := fs.Sub(sdk.TypeScriptSource, "typescript")
	if err != nil {
		return nil, err
	}
	return p, p.add(sdkDir, source)
}
