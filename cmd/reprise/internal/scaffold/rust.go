package scaffold

import (
	"bytes"
	"embed"
	"io/fs"

	"github.com/reprise-engine/reprise/sdk"
)

func init() { languages["rust"] = rustProject }

//go:embed templates/LICENSE.tmpl templates/rust/*.tmpl
var rustTemplates embed.FS

var rustFiles = map[string]string{
	".gitignore":        "rust/gitignore.tmpl",
	"README.md":         "rust/README.md.tmpl",
	"Cargo.toml":        "rust/Cargo.toml.tmpl",
	"src/lib.rs":        "rust/lib.rs.tmpl",
	sdkDir + "/LICENSE": "LICENSE.tmpl",
}

func rustProject() (project, error) {
	p := project{}
	crate, err := fs.Sub(sdk.RustSource, "rust")
	if err == nil {
		err = p.add(sdkDir, crate)
	}
	if err != nil {
		return nil, err
	}
	for name, template := range rustFiles {
		if p[name], err = rustTemplates.ReadFile("templates/" + template); err != nil {
			return nil, err
		}
	}
	// The project takes the conformance module's place in the SDK's workspace,
	// and so starts with the versions that were tested.
	p[sdkDir+"/Cargo.toml"], _, _ = bytes.Cut(p[sdkDir+"/Cargo.toml"], []byte("\n[workspace]"))
	p["Cargo.lock"] = bytes.Replace(p[sdkDir+"/Cargo.lock"], []byte(`name = "conformance"`), []byte(`name = "workflows"`), 1)
	delete(p, sdkDir+"/Cargo.lock")
	return p, nil
}
