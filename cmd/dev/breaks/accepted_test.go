package main

import (
	"strings"
	"testing"
)

func TestOnlyABreakThatIsListedAndExplainedPasses(t *testing.T) {
	const changelog = "# Changelog\n\n## Empty\n\n## Old routes (v1)\n\nCall /b instead.\n"
	const explained = "# A comment\n\nroutes: GET /a: removed => Old routes (v1)\n"
	found := []check{{"routes", func(_, _ release) ([]string, error) { return []string{"GET /a: removed"}, nil }}}
	for name, tc := range map[string]struct {
		list, prints string
		status       int
	}{
		"explained":          {explained, "routes: GET /a: removed (accepted)\n", 0},
		"not listed":         {"routes: GET /c: removed => Old routes (v1)", "routes: GET /a: removed\n", 1},
		"no heading":         {"routes: GET /a: removed", `no text under a heading ""`, 1},
		"a missing heading":  {"routes: GET /a: removed => Old", `no text under a heading "Old"`, 1},
		"an empty section":   {"routes: GET /a: removed => Empty", `no text under a heading "Empty"`, 1},
		"another is unclear": {explained + "routes: GET /c: removed => Gone", `lists "routes: GET /c: removed"`, 1},
	} {
		var out strings.Builder
		after := checkout(t, map[string]string{acceptedFile: tc.list, changelogFile: changelog})
		status := report(&out, found, release{}, after)
		if status != tc.status || !strings.Contains(out.String(), tc.prints) {
			t.Errorf("%s: got the status %d, and:\n%s", name, status, &out)
		}
	}
}

func TestThisChangelogExplainsEachAcceptedBreak(t *testing.T) {
	if _, err := readAccepted(release{dir: "../../.."}); err != nil {
		t.Error(err)
	}
}
