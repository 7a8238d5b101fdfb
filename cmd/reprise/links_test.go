package main

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	codeSpan = regexp.MustCompile("`[^`\n]*`")
	link     = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading  = regexp.MustCompile(`(?m)^#+ (.+)$`)
)

// prose returns a page without its blocks of code.
func prose(path string) (string, error) {
	text, err := os.ReadFile(path)
	return fencedBlock.ReplaceAllString(string(text), ""), err
}

// checkLink returns an error unless target, a link on the page from, names a file and a heading that exist.
func checkLink(from, target string) error {
	file, fragment, _ := strings.Cut(target, "#")
	path := from
	if file != "" {
		path = filepath.Join(filepath.Dir(from), file)
	}
	if fragment == "" {
		_, err := os.Stat(path)
		return err
	}
	text, err := prose(path)
	if err != nil {
		return err
	}
	for _, found := range heading.FindAllStringSubmatch(text, -1) {
		if anchor(found[1]) == fragment {
			return nil
		}
	}
	return errors.New("there is no such heading")
}

func TestManualsLinksLeadSomewhere(t *testing.T) {
	pages := []string{"../../README.md"}
	for _, pattern := range []string{"../../docs/*.md", "../../examples/*/README.md"} {
		found, err := filepath.Glob(pattern)
		if len(found) == 0 {
			t.Fatalf("nothing matches %s: %v", pattern, err)
		}
		pages = append(pages, found...)
	}
	for _, page := range pages {
		text, err := prose(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, found := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(text, ""), -1) {
			if strings.Contains(found[1], "://") {
				continue
			}
			if err := checkLink(page, found[1]); err != nil {
				t.Errorf("%s links to %s: %v", page, found[1], err)
			}
		}
	}
}

func TestReadmeListsEveryPage(t *testing.T) {
	readme, err := os.ReadFile("../../README.md")
	pages, globErr := filepath.Glob("../../docs/*.md")
	if err := errors.Join(err, globErr); err != nil {
		t.Fatal(err)
	}
	_, index, _ := strings.Cut(string(readme), "\n## Docs\n")
	for _, page := range pages {
		if name := filepath.Base(page); !strings.Contains(index, "(docs/"+name+")") {
			t.Errorf("the README's index lacks %s", name)
		}
	}
}
