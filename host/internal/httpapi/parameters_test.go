package httpapi

import (
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func TestEveryDescribedParameterIsTaken(t *testing.T) {
	text, err := description.ReadFile("openapi.yaml")
	if err != nil {
		t.Fatal(err)
	}
	var document struct {
		Paths map[string]map[string]yaml.Node
	}
	if err := yaml.Unmarshal(text, &document); err != nil {
		t.Fatal(err)
	}
	described := 0
	for _, r := range routes() {
		var operation struct{ Parameters []struct{ Name, In string } }
		method, path, _ := strings.Cut(r.Pattern, " ")
		node := document.Paths[path][strings.ToLower(method)]
		if err := node.Decode(&operation); err != nil {
			t.Fatal(err)
		}
		for _, p := range operation.Parameters {
			if p.In != "query" || strings.HasPrefix(path, "/api/worker/") {
				continue
			}
			described++
			if _, taken := parametersOf(&r)[p.Name]; !taken {
				t.Errorf("%s would refuse %s", r.Pattern, p.Name)
			}
		}
	}
	if described == 0 {
		t.Fatal("no parameter is described")
	}
}
