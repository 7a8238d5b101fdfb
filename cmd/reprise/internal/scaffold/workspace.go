package scaffold

import (
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/mod/modfile"
)

// workspace returns the go.work that lists the module, and its folder. The file is nil if none does.
func (m *GoModule) workspace() (*modfile.WorkFile, string, error) {
	root, err := findAbove(m.root, "go.work")
	if root == "" || err != nil {
		return nil, "", err
	}
	path := filepath.Join(root, "go.work")
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, "", err
	}
	work, err := modfile.ParseWork(shown(path), content, nil)
	if err != nil || !slices.ContainsFunc(work.Use, func(u *modfile.Use) bool { return resolve(root, u.Path) == m.root }) {
		return nil, "", err
	}
	return work, root, nil
}

// settleWorkspace picks a copy of the SDK for a workspace that has two, since the go command refuses to.
func (m *GoModule) settleWorkspace() (string, error) {
	work, root, err := m.workspace()
	if work == nil || !m.usesCopy() || replacement(work.Replace) != "" {
		return "", err
	}
	for _, use := range work.Use {
		other, err := readGoModule(resolve(root, use.Path))
		if err != nil {
			continue // The go command reports that.
		}
		if path := replacement(other.file.Replace); path != "" && resolve(other.root, path) != m.copyDir() {
			file := filepath.Join(root, "go.work")
			return "Made " + shown(file) + " use this copy of the SDK, and not that of " + shown(other.root),
				appendLines(file, "replace "+sdkModule+" => "+modfile.AutoQuote(m.copyFrom(root)))
		}
	}
	return "", nil
}

// copyFrom is the path to the copy of the SDK, as the go command writes it in root, which is above it.
func (m *GoModule) copyFrom(root string) string {
	relative, _ := filepath.Rel(root, m.copyDir()) // Both are absolute.
	return "./" + filepath.ToSlash(relative)
}
