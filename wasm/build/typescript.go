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

// nodePackage is what the build reads of a package.json.
type nodePackage struct {
	Main         string
	Dependencies map[string]string
}

// buildTypeScript has the SDK's own script do the work, so that the glue always fits the SDK's code.
func buildTypeScript(ctx context.Context, dir, out string, o Options) error {
	if err := requireNodeProgram("node"); err != nil {
		return err
	}
	root, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	pkg, err := readNodePackage(dir)
	if err != nil {
		return err
	}
	if err := installDependencies(ctx, root, pkg, o); err != nil {
		return err
	}
	scripts, err := findBuildScripts(root, pkg)
	if err != nil {
		return err
	}
	tools, err := installBuildTools(ctx, scripts, o)
	if err != nil {
		return err
	}
	o.progress("Building %s with esbuild and QuickJS", dir)
	warnings, err := allOutput(commandIn(ctx, root, nil, "node", filepath.Join(scripts, "main.mjs"), tools, root, pkg.Main, out))
	if err != nil {
		return fmt.Errorf("%s does not compile:\n%w", dir, err)
	}
	o.warn(warnings)
	return nil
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
