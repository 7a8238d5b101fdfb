package httpapi

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/workerapi"
)

var codeSpan = regexp.MustCompile("`([^`]+)`")

func page(t *testing.T, name string) string {
	text, err := os.ReadFile("../../../docs/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// spansUnder returns the code spans in one column of the table whose first line is head.
func spansUnder(t *testing.T, head string, column int) (spans []string) {
	_, table, found := strings.Cut(page(t, "protocol.md"), "\n"+head)
	if !found {
		t.Fatalf("the page has no table %q", head)
	}
	table, _, _ = strings.Cut(table, "\n\n")
	for _, row := range strings.Split(table, "\n")[2:] {
		for _, span := range codeSpan.FindAllStringSubmatch(strings.Split(row, "|")[column], -1) {
			spans = append(spans, span[1])
		}
	}
	return spans
}

func refusalOf(method, path string) problem.Reason {
	c := &call{Request: httptest.NewRequest(method, "/api"+strings.NewReplacer("{", "", "}", "").Replace(path), nil)}
	if err := (&server{routes: routes()}).match(c); err != nil {
		return problem.ReasonOf(err)
	}
	return ""
}

func TestRoutesListedAsSupportedAreServed(t *testing.T) {
	listed := spansUnder(t, "| supported |", 1)
	for _, span := range listed {
		if method, path, _ := strings.Cut(span, " "); refusalOf(method, path) != "" {
			t.Errorf("%s is refused as %s", span, refusalOf(method, path))
		}
	}
	for _, r := range workerapi.Routes() {
		if !slices.Contains(listed, r.Method+" "+r.Path) {
			t.Errorf("the page lacks %s %s", r.Method, r.Path)
		}
	}
}

func TestRoutesListedAsUnsupportedSaySo(t *testing.T) {
	var listed []string
	for _, span := range spansUnder(t, "| not supported |", 2) {
		method, path, named := strings.Cut(span, " ")
		if !named {
			method, path = http.MethodPost, span
		}
		if !strings.HasPrefix(path, "/") {
			continue
		}
		if listed = append(listed, path); refusalOf(method, path) != problem.Unsupported {
			t.Errorf("%s is answered with %q", span, refusalOf(method, path))
		}
	}
	for _, paths := range unsupportedPaths {
		for _, path := range paths {
			if !slices.Contains(listed, path) && !slices.Contains(listed, strings.Replace(path, "/runs/{run}", "", 1)) {
				t.Errorf("the page lacks %s", path)
			}
		}
	}
}

func TestOnlyWhatIsListedAsSupportedIsAdvertised(t *testing.T) {
	var advertised map[string]any
	if err := json.Unmarshal(workerapi.Capabilities, &advertised); err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, command := range advertised["supported_workflow_task_commands"].([]any) {
		names = append(names, command.(string))
	}
	for capability, value := range advertised {
		if _, detailed := value.(map[string]any); detailed || value == true {
			names = append(names, capability)
		}
	}
	listed := spansUnder(t, "| | supported | not supported |", 2)
	slices.Sort(names)
	if slices.Sort(listed); !slices.Equal(names, listed) {
		t.Errorf("the server has %v, and the page lists %v", names, listed)
	}
}
