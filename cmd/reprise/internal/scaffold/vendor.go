package scaffold

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// This file does the SDK's part of `go mod vendor`. That command would need every other
// dependency to be downloaded, and would undo the user's edits to them.

// vendorRoots returns the folders whose vendor must hold the module's copy of the SDK.
func (m *GoModule) vendorRoots() ([]string, error) {
	if !m.usesCopy() || m.required() == "" {
		return nil, nil
	}
	roots := []string{m.root}
	work, root, err := m.workspace()
	if work != nil {
		if path := replacement(work.Replace); path == "" || resolve(root, path) == m.copyDir() {
			roots = slices.Compact(append(roots, root))
		}
	}
	return slices.DeleteFunc(roots, func(root string) bool { return !exists(vendorList(root)) }), err
}

func vendorList(root string) string { return filepath.Join(root, "vendor", "modules.txt") }

// vendorSDK vendors the copy as it is, wherever that has not been done.
func (m *GoModule) vendorSDK() (string, error) {
	roots, err := m.vendorRoots()
	if len(roots) == 0 || err != nil {
		return "", err
	}
	source := files{}
	if err := source.add(".", os.DirFS(m.copyDir()), "."); err != nil {
		return "", err
	}
	var changed []string
	r := replacer{root: m.root, written: source.checksums()}
	for _, root := range roots {
		list, err := os.ReadFile(vendorList(root))
		if err != nil {
			return "", err
		}
		if bytes.Contains(list, []byte(m.vendorHeading(root))) {
			continue
		}
		if err := m.vendor(root, source, &r); err != nil {
			return "", err
		}
		changed = append(changed, shown(filepath.Join(root, "vendor")))
	}
	if len(changed) == 0 {
		return "", nil
	}
	return strings.Join(slices.Insert(r.report(), 0, "Added the SDK to "+strings.Join(changed, " and ")), "\n"), nil
}

func (m *GoModule) vendorHeading(root string) string {
	return fmt.Sprintf("# %s %s => %s", sdkModule, m.required(), m.copyFrom(root))
}

// vendorEntry matches one of the SDK's headings in modules.txt, with the lines below it.
var vendorEntry = regexp.MustCompile(`(?m)^# ` + regexp.QuoteMeta(sdkModule) + ` .*\n(?:(?:##|[^#\n]).*\n)*`)

func (m *GoModule) vendor(root string, source files, r *replacer) error {
	source = maps.Clone(source)
	delete(source, "go.mod")
	delete(source, checksumFile)
	if err := r.replace(filepath.Join(root, "vendor", sdkModule), source); err != nil {
		return err
	}
	packages := map[string]bool{}
	for name := range source {
		if path.Ext(name) == ".go" {
			packages[path.Join(sdkModule, path.Dir(name))] = true
		}
	}
	list, err := os.ReadFile(vendorList(root))
	if err != nil {
		return err
	}
	list = fmt.Appendf(vendorEntry.ReplaceAll(list, nil), "%s\n## explicit; go %s\n%s\n# %s => %s\n", m.vendorHeading(root), m.goVersion(),
		strings.Join(slices.Sorted(maps.Keys(packages)), "\n"), sdkModule, m.copyFrom(root))
	return write(vendorList(root), list, os.O_TRUNC)
}
