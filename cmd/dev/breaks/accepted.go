package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

const (
	acceptedFile  = "cmd/dev/breaks/accepted.txt"
	changelogFile = "docs/changelog.md"
)

// readAccepted returns the breaks that a release lists and explains. Its error names those that it only lists.
func readAccepted(r release) (map[string]bool, error) {
	list, err := os.ReadFile(filepath.Join(r.dir, acceptedFile))
	if err != nil {
		return nil, err
	}
	changelog, err := os.ReadFile(filepath.Join(r.dir, changelogFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	accepted := map[string]bool{}
	var unexplained []error
	for line := range strings.Lines(string(list)) {
		line = strings.TrimSpace(line)
		if line == "" || strings.HasPrefix(line, "#") {
			continue
		}
		name, heading, _ := strings.Cut(line, " => ")
		if hasSection(changelog, heading) {
			accepted[name] = true
			continue
		}
		unexplained = append(unexplained,
			fmt.Errorf("%s lists %q, but %s has no text under a heading %q", acceptedFile, name, changelogFile, heading))
	}
	return accepted, errors.Join(unexplained...)
}

func hasSection(page []byte, heading string) bool {
	return regexp.MustCompile(`(?m)^#+ ` + regexp.QuoteMeta(heading) + `\r?\n\s*[^#\s]`).Match(page)
}
