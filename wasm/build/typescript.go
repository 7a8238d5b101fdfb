package build

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/reprise-engine/reprise/wasm/textfile"
)

// typeScriptSDK is the name under which a project depends on the SDK.
const typeScriptSDK = "reprise"

func init() {
	languages["typescript"] = language{marks: []string{"package.json"}, build: buildTypeScript}
}

// nodePackage is what the build reads of a package.json.
type nodePackage struct {
	Main         string
	Dependencies map[string]string
}

// buildTypeScript has the SDK's own script do the work, so that the glue always fits the SDK's code.
func buildTypeScript(ctx context.Context, dir string, o Options) ([]byte, error) {
	module, err := bundleAndLink(ctx, dir, o)
	if ctx.Err() != nil {
		return nil, fmt.Errorf("build %s: %w", dir, ctx.Err())
	}
	return module, err
}

func bundleAndLink(ctx context.Context, dir string, o Options) ([]byte, error) {
	if err := requireNodeProgram("node"); err != nil {
		return nil, err
	}
	root, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	pkg, err := readNodePackage(dir)
	if err != nil {
		return nil, err
	}
	if err := installDependencies(ctx, root, pkg, o); err != nil {
		return nil, err
	}
	scripts, err := findBuildScripts(root, pkg)
	if err != nil {
		return nil, err
	}
	tools, err := installBuildTools(ctx, scripts, o)
	if err != nil {
		return nil, err
	}
	out, remove, err := temporaryOutput()
	if err != nil {
		return nil, err
	}
	defer remove()
	o.progress("Building %s with esbuild and QuickJS", dir)
	warnings, err := runNodeProgram(ctx, root, "node", filepath.Join(scripts, "main.mjs"), tools, root, pkg.Main, out)
	if err != nil {
		return nil, fmt.Errorf("%s does not compile:\n%w", dir, err)
	}
	if warnings != "" {
		o.progress("%s", warnings)
	}
	return os.ReadFile(out)
}

func readNodePackage(dir string) (pkg nodePackage, _ error) {
	path := filepath.Join(dir, "package.json")
	text, err := os.ReadFile(path)
	if err != nil {
		return pkg, err
	}
	if text, err = textfile.Decode(text); err == nil {
		err = json.Unmarshal(text, &pkg)
	}
	if err != nil {
		return pkg, fmt.Errorf("read %s: %w", path, err)
	}
	if pkg.Dependencies[typeScriptSDK] == "" {
		return pkg, fmt.Errorf("%s does not have %q among its dependencies: `reprise init DIR --lang typescript` makes a project that does", path, typeScriptSDK)
	}
	pkg.Main = cmp.Or(pkg.Main, "main.ts")
	if _, err := os.Stat(filepath.Join(dir, pkg.Main)); err != nil {
		return pkg, fmt.Errorf("%s has no %s: set \"main\" in package.json to the file that declares the workflows", dir, pkg.Main)
	}
	return pkg, nil
}

// localSDK returns the folder that the project's "file:" dependency on the SDK names. That needs no install.
func (p nodePackage) localSDK(root string) (string, bool) {
	path, ok := strings.CutPrefix(p.Dependencies[typeScriptSDK], "file:")
	if !filepath.IsAbs(path) {
		path = filepath.Join(root, path)
	}
	return path, ok && !strings.HasSuffix(path, ".tgz")
}

func findBuildScripts(root string, pkg nodePackage) (string, error) {
	sdk, ok := pkg.localSDK(root)
	if !ok {
		sdk = findInstalled(root, typeScriptSDK)
	}
	scripts := filepath.Join(sdk, "build")
	if _, err := os.Stat(filepath.Join(scripts, "glue.wat")); err != nil {
		return "", fmt.Errorf("the dependency %q of %s is not the TypeScript SDK: %w", typeScriptSDK, root, err)
	}
	return scripts, nil
}
