// Package scaffold writes new projects for `reprise init`.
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

// Init writes a new project in the language lang into dir, which it makes if
// need be. It refuses a folder that is not empty, and overwrites nothing.
func Init(dir, lang string) error {
	if languages[lang] == nil {
		return fmt.Errorf("there is no template for the language %q; the languages are: %s",
			lang, strings.Join(slices.Sorted(maps.Keys(languages)), ", "))
	}
	if err := checkEmpty(dir); err != nil {
		return err
	}
	files, err := newProject(lang)
	if err != nil {
		return fmt.Errorf("read the template for %s: %w", lang, err)
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := create(filepath.Join(dir, filepath.FromSlash(name)), files[name]); err != nil {
			return fmt.Errorf("write the project: %w", err)
		}
	}
	return nil
}

func checkEmpty(dir string) error {
	if dir == "" {
		return errors.New("the name of the project's folder is empty")
	}
	info, err := os.Stat(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.IsDir():
		return fmt.Errorf("%s is a file: name a new or empty folder", dir)
	}
	entries, err := os.ReadDir(dir)
	if len(entries) > 0 {
		return fmt.Errorf("%s is not empty (it holds %s): name a new or empty folder", dir, entries[0].Name())
	}
	return err
}

func create(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = f.Write(content)
	return errors.Join(err, f.Close())
}
