// Package scaffold writes projects for `reprise init`, and keeps their copies of the SDK up to date.
package scaffold

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
)

// Init writes a new project in the language lang into dir, which it makes if
// need be. It refuses a folder that is not empty, and overwrites nothing.
func Init(dir, lang string) error {
	if _, known := languages[lang]; !known {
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
	if err := files.create(dir); err != nil {
		return fmt.Errorf("write the project: %w", err)
	}
	return nil
}

// checkFolder passes a folder, and a name that is free.
func checkFolder(dir string) error {
	if dir == "" {
		return errors.New("the name of the project's folder is empty")
	}
	info, err := os.Stat(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err == nil && !info.IsDir():
		return fmt.Errorf("%s is a file: name a new or empty folder", dir)
	}
	return err
}

func checkEmpty(dir string) error {
	if err := checkFolder(dir); err != nil || !exists(dir) {
		return err
	}
	entries, err := os.ReadDir(dir)
	if len(entries) > 0 {
		return fmt.Errorf("%s is not empty (it holds %s): name a new or empty folder", dir, entries[0].Name())
	}
	return err
}
