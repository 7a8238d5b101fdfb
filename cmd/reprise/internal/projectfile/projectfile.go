// Package projectfile reads reprise.yaml, which holds a project's settings.
package projectfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/reprise-engine/reprise/wasm/textfile"
)

// Name is the file's name.
const Name = "reprise.yaml"

// File is what a project's file says.
type File struct {
	// Path is empty if the project has none.
	Path      string
	AllowHTTP []string
	Env       map[string]string
	Secrets   []string
}

// keys gives the reader of each key's value.
func (f *File) keys() map[string]reader {
	return map[string]reader{
		"allow_http": names(&f.AllowHTTP),
		"env":        texts(&f.Env),
		"secrets":    names(&f.Secrets),
	}
}

var likeName = regexp.MustCompile(`(?i)^\.?reprise\.ya?ml(\.txt)?$`)

// Read reads the file in dir. If there is none it returns the zero File. It refuses
// a file whose name is nearly right, since its settings would be ignored.
func Read(dir string) (File, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return File{}, fmt.Errorf("look for %s: %w", Name, err)
	}
	var f File
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if entry.Name() == Name {
			f.Path = path
		} else if likeName.MatchString(entry.Name()) {
			return File{}, fmt.Errorf("%s would be ignored: a project's settings belong in a file named %s", path, Name)
		}
	}
	if f.Path == "" {
		return f, nil
	}
	content, err := os.ReadFile(f.Path)
	if err != nil {
		return File{}, err
	}
	if err := f.parse(content); err != nil {
		return File{}, fmt.Errorf("%s: %w", f.Path, err)
	}
	return f, nil
}

func (f *File) parse(content []byte) error {
	text, err := textfile.Decode(content)
	if err != nil {
		return err
	}
	keys := f.keys()
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for seen := false; ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return syntaxError(err, text)
		case isNull(document.Content[0]):
			continue
		case seen:
			return errorAt(&document, "a second document begins: remove the ---")
		}
		seen = true
		err := eachPair("the file", document.Content[0], func(key, value *yaml.Node) error {
			read, known := keys[key.Value]
			if !known {
				return errorAt(key, "there is no key %q; the keys are: %s", key.Value, strings.Join(slices.Sorted(maps.Keys(keys)), ", "))
			}
			return read(key.Value, value)
		})
		if err != nil {
			return err
		}
	}
}

// mistakes are the common ones for which the parser's own words are no help.
var mistakes = []struct {
	pattern *regexp.Regexp
	advice  string
}{
	{regexp.MustCompile(`^[^#"']*[\s\[,]\*`), `put quotes around a value that begins with *, as in "*.example.com"`},
	{regexp.MustCompile(`^ *\t\s*[^#\s]`), "indent with spaces, not tabs"},
	{regexp.MustCompile(`\x{a0}`), "replace the no-break space with a plain one"},
	{regexp.MustCompile("^```"), "remove the ``` of Markdown"},
}

func syntaxError(err error, text []byte) error {
	problem := "it is not valid YAML: " + strings.TrimPrefix(err.Error(), "yaml: ")
	for i, line := range bytes.Split(text, []byte("\n")) {
		if !utf8.Valid(line) {
			return fmt.Errorf("line %d: it is not UTF-8: save the file as UTF-8", i+1)
		}
		for _, mistake := range mistakes {
			if mistake.pattern.Match(line) {
				return fmt.Errorf("%s\nOn line %d, %s", problem, i+1, mistake.advice)
			}
		}
	}
	return errors.New(problem)
}
