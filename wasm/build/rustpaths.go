package build

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// cargoWorkspace is part of what `cargo metadata` prints.
type cargoWorkspace struct {
	Root     string `json:"workspace_root"`
	Target   string `json:"target_directory"`
	Packages []struct {
		Dependencies []struct{ Name, Path string }
	}
}

// rustPathsFlag returns a flag for rustc that keeps this machine's folders out
// of a module. Cargo itself does so only for files under the workspace's root.
func rustPathsFlag(ctx context.Context, dir, sysroot string) (string, error) {
	var workspace cargoWorkspace
	out, err := runRust(ctx, dir, nil, "cargo", "metadata", "--no-deps", "--format-version", "1")
	if err == nil {
		err = json.Unmarshal(out, &workspace)
	}
	if err != nil {
		return "", fmt.Errorf("%s does not compile:\n%w", dir, err)
	}
	home, _ := os.UserHomeDir() // Without one, CARGO_HOME is set.
	names := map[string]string{
		sysroot: "rust", workspace.Target: "target", cmp.Or(os.Getenv("CARGO_HOME"), filepath.Join(home, ".cargo")): "cargo",
	}
	for _, p := range workspace.Packages {
		for _, d := range p.Dependencies {
			if within, _ := filepath.Rel(workspace.Root, d.Path); d.Path != "" && !filepath.IsLocal(within) {
				names[d.Path] = d.Name
			}
		}
	}
	var flags strings.Builder
	// The last that matches wins, and a folder sorts before those in it.
	for _, folder := range slices.Sorted(maps.Keys(names)) {
		fmt.Fprintf(&flags, "--remap-path-prefix=%s=%s\n", folder, names[folder])
	}
	cache, err := cacheDir()
	if err != nil {
		return "", err
	}
	// Cargo keeps builds with different flags apart, unless it sees this one among them.
	file, _, err := store(cache, "rustc-flags", []byte(flags.String()))
	return "@" + file, err
}
