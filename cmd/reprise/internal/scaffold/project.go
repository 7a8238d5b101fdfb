package scaffold

import (
	"bytes"
	"embed"
	"errors"

	"github.com/reprise-engine/reprise/sdk"
	"github.com/reprise-engine/reprise/wasm"
)

// templates has a folder for each language, laid out as its project is, with .tmpl after each name.
// None depends on the name of the project's folder, which need not be a valid module path.
//
//go:embed all:templates
var templates embed.FS

// sdkDir is where a project keeps its copy of the SDK, which is not published.
const sdkDir = "third_party/reprise"

type language struct {
	// mark is the file by which a copy of its SDK is known.
	mark   string
	addSDK func(files) error
}

var languages = map[string]language{
	"c":          {"reprise.h", addC},
	"go":         {"go.mod", addGo},
	"rust":       {"Cargo.toml", addRust},
	"typescript": {"package.json", addTypeScript},
}

func newProject(lang string) (files, error) {
	source, err := newSDK(lang)
	if err != nil {
		return nil, err
	}
	p := files{}
	for name, content := range source.withChecksums() {
		p[sdkDir+"/"+name] = content
	}
	if lang == "rust" {
		// The project takes the conformance module's place in the SDK's workspace,
		// and so starts with the versions that were tested.
		lock, err := sdk.RustSource.ReadFile("rust/Cargo.lock")
		if err != nil {
			return nil, err
		}
		p["Cargo.lock"] = bytes.Replace(lock, []byte(`name = "conformance"`), []byte(`name = "workflows"`), 1)
	}
	return p, p.add(".", templates, "templates/"+lang)
}

// newSDK returns what belongs in sdkDir, but for the checksums.
func newSDK(lang string) (files, error) {
	license, err := templates.ReadFile("templates/LICENSE.tmpl")
	f := files{"LICENSE": license}
	return f, errors.Join(err, languages[lang].addSDK(f))
}

func addC(f files) error {
	f["reprise.h"] = []byte(sdk.CHeader)
	return nil
}

func addGo(f files) error {
	f["go.mod"] = sdkGoMod(sdkGoVersion)
	return errors.Join(f.add("sdk", sdk.GoSource, "."), f.add("wasm", wasm.ABISource, "."))
}

func addRust(f files) error {
	err := f.add(".", sdk.RustSource, "rust")
	f["Cargo.toml"], _, _ = bytes.Cut(f["Cargo.toml"], []byte("\n[workspace]"))
	delete(f, "Cargo.lock")
	return err
}

func addTypeScript(f files) error { return f.add(".", sdk.TypeScriptSource, "typescript") }
