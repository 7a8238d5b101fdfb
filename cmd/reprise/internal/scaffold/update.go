package scaffold

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Update makes the copy of the SDK, of the project that dir is in, the same as a new project's. It first moves
// aside each file that it cannot tell was written for the user. It returns sentences on what it did, even with an error.
func Update(dir string) ([]string, error) {
	if _, err := os.Stat(dir); err != nil {
		return nil, err
	}
	root, err := findAbove(dir, sdkDir)
	if err != nil {
		return nil, err
	} else if root == "" {
		return nil, fmt.Errorf("there is no %s in %s or above it: name the folder of a project, or make one with `reprise init`", sdkDir, dir)
	}
	copyDir := filepath.Join(root, sdkDir)
	if info, err := os.Lstat(copyDir); err != nil || !info.IsDir() || exists(filepath.Join(copyDir, ".git")) {
		return nil, fmt.Errorf("%s is a link, a file or a Git checkout, and not a copy that `reprise init` made", shown(copyDir))
	}
	lang := languageOfCopy(copyDir)
	if lang == "" {
		return nil, fmt.Errorf("%s is not the SDK of any language: restore it, or take it from a new project", shown(copyDir))
	}
	r := replacer{root: root}
	if r.written, err = readChecksums(copyDir); err != nil {
		return nil, err
	}
	if err := r.update(lang); err != nil {
		return r.report(), fmt.Errorf("update %s: %w", shown(copyDir), err)
	}
	if r.changed+r.removed == 0 {
		return []string{shown(copyDir) + " is up to date"}, nil
	}
	return slices.Insert(r.report(), 0, fmt.Sprintf("Updated %s (files written: %d, removed: %d)", shown(copyDir), r.changed, r.removed)), nil
}

func languageOfCopy(dir string) string {
	// The checksums still name a mark that an interrupted update has removed.
	written, _ := readChecksums(dir)
	for _, lang := range slices.Sorted(maps.Keys(languages)) {
		if mark := languages[lang].mark; exists(filepath.Join(dir, mark)) || written[mark] != "" {
			return lang
		}
	}
	return ""
}

// A replacer replaces folders of a project, and loses nothing of the user's.
type replacer struct {
	root string
	// written is what the folders held before the user could edit them.
	written checksums

	changed, removed int
	// backup is made when the first file is moved there.
	backup string
	moved  []string
}

func (r *replacer) update(lang string) error {
	source, err := newSDK(lang)
	if err != nil {
		return err
	}
	if lang == "go" && exists(filepath.Join(r.root, "go.mod")) {
		m, err := readGoModule(r.root)
		if err != nil {
			return err
		}
		source.fitTo(m.goVersion())
		roots, err := m.vendorRoots()
		for _, root := range roots {
			err = errors.Join(err, m.vendor(root, source, r))
		}
		if err != nil {
			return err
		}
	}
	copyDir := filepath.Join(r.root, sdkDir)
	if err := r.replace(copyDir, source); err != nil {
		return err
	}
	// The checksums come last, so that an update that is cut short can be made again.
	return write(filepath.Join(copyDir, checksumFile), source.withChecksums()[checksumFile], os.O_TRUNC)
}

// replace makes dir hold the files of source, and besides only what npm or cargo put there.
func (r *replacer) replace(dir string, source files) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	missing := maps.Clone(source)
	var folders []string
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(dir, name)
		switch {
		case err != nil || name == checksumFile:
			return err
		case entry.IsDir() && (entry.Name() == "node_modules" || name == "target"):
			return fs.SkipDir
		case entry.IsDir():
			folders = append(folders, path)
			return nil
		}
		var have string
		if entry.Type().IsRegular() {
			content, err := os.ReadFile(path)
			if err != nil {
				return err
			}
			have = checksum(content)
		}
		if want, stays := source[name]; !stays {
			r.removed++
		} else if have == checksum(want) {
			delete(missing, name)
			return nil
		}
		if have != "" && have == r.written[name] {
			return os.Remove(path)
		}
		return r.moveAside(path)
	})
	if err != nil {
		return err
	}
	for _, folder := range slices.Backward(folders[1:]) {
		_ = os.Remove(folder) // Only an empty one goes.
	}
	r.changed += len(missing)
	return missing.create(dir)
}

func (r *replacer) moveAside(path string) (err error) {
	if r.backup == "" {
		// The go command ignores a folder whose name begins with _.
		if r.backup, err = os.MkdirTemp(filepath.Join(r.root, filepath.Dir(sdkDir)), "_reprise-backup-"); err != nil {
			return err
		}
	}
	name, err := filepath.Rel(r.root, path)
	if err != nil {
		return err
	}
	// A workspace's vendor folder is above the project.
	name = strings.ReplaceAll(filepath.ToSlash(name), "../", "")
	target := filepath.Join(r.backup, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(target), 0o777), os.Rename(path, target)); err != nil {
		return err
	}
	r.moved = append(r.moved, name)
	return nil
}

func (r *replacer) report() []string {
	switch {
	case len(r.moved) == 0:
		return nil
	case len(r.written) == 0:
		return []string{"The copy was too old to tell whether you had edited it. What it held is now in " + shown(r.backup)}
	}
	return []string{fmt.Sprintf("Your edits to the SDK no longer apply. These files are now in %s:\n  %s", shown(r.backup), strings.Join(r.moved, "\n  "))}
}
