package scaffold

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// files is the content of each file, by its path with slashes.
type files map[string][]byte

// add puts what is below the folder from into the folder dir. It leaves out the SDK's own tests.
func (f files) add(dir string, source fs.FS, from string) error {
	return fs.WalkDir(source, from, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && entry.Name() == "testdata":
			return fs.SkipDir
		case !entry.IsDir() && !strings.HasSuffix(name, "_test.go"):
			below := strings.TrimSuffix(strings.TrimPrefix(name, from+"/"), ".tmpl")
			f[path.Join(dir, below)], err = fs.ReadFile(source, name)
		}
		return err
	})
}

// create writes the files below dir, and fails at one that exists.
func (f files) create(dir string) error {
	for _, name := range slices.Sorted(maps.Keys(f)) {
		if err := write(filepath.Join(dir, name), f[name], os.O_EXCL); err != nil {
			return err
		}
	}
	return nil
}

func write(path string, content []byte, flag int) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|flag, 0o666)
	if err != nil {
		return err
	}
	_, err = f.Write(content)
	return errors.Join(err, f.Close())
}

// appendLines adds a paragraph to a file of the user's, with that file's line ends.
func appendLines(path string, lines ...string) error {
	have, err := readIfExists(path)
	if err != nil {
		return err
	}
	text := strings.Join(lines, "\n") + "\n"
	if len(have) > 0 {
		text = "\n" + text
	}
	if bytes.Contains(have, []byte("\r\n")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return write(path, []byte(text), os.O_APPEND)
}

func readIfExists(path string) ([]byte, error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return content, err
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// findAbove returns the absolute path of the nearest folder, from dir upwards, that holds name. It is empty if none does.
func findAbove(dir, name string) (string, error) {
	dir, err := filepath.Abs(dir)
	for err == nil && !exists(filepath.Join(dir, name)) {
		if dir == filepath.Dir(dir) {
			return "", nil
		}
		dir = filepath.Dir(dir)
	}
	return dir, err
}

// shown gives a path as the user would type it.
func shown(path string) string {
	if here, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(here, path); err == nil && len(relative) < len(path) {
			return relative
		}
	}
	return path
}
