package httpapi

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/reprise-engine/reprise/host/internal/httpcall"
)

var wildcards = regexp.MustCompile(`\{(\w+)\}`)

func TestOpenAPIDescribesExactlyTheRoutes(t *testing.T) {
	text, err := description.ReadFile("openapi.yaml")
	var document object
	if err == nil {
		err = yaml.Unmarshal(text, &document)
	}
	if err != nil {
		t.Fatal(err)
	}
	follow := func(reference string) object {
		found := document
		for _, key := range strings.Split(reference, "/")[1:] {
			if found, _ = found[key].(object); found == nil {
				t.Fatalf("%s leads nowhere", reference)
			}
		}
		return found
	}
	for _, reference := range regexp.MustCompile(`#/components/[\w/]+`).FindAllString(string(text), -1) {
		follow(reference)
	}

	roles := map[string]any{}
	for path, item := range document["paths"].(object) {
		var declared, needed []string
		for method, operation := range item.(object) {
			if method != "parameters" {
				roles[strings.ToUpper(method)+" "+path] = operation.(object)["x-role"]
				continue
			}
			for _, reference := range operation.([]any) {
				if parameter := follow(reference.(object)["$ref"].(string)); parameter["in"] == "path" {
					declared = append(declared, parameter["name"].(string))
				}
			}
		}
		for _, wildcard := range wildcards.FindAllStringSubmatch(path, -1) {
			needed = append(needed, wildcard[1])
		}
		if !slices.Equal(declared, needed) {
			t.Errorf("%s declares the parameters %v", path, declared)
		}
	}
	for _, r := range routes() {
		want := string(r.Role)
		if r.Scope == httpcall.Public {
			want = "none"
		}
		if roles[r.Pattern] != want {
			t.Errorf("%s has the x-role %v, want %s", r.Pattern, roles[r.Pattern], want)
		}
		delete(roles, r.Pattern)
	}
	if len(roles) > 0 {
		t.Errorf("these are described and not served: %v", roles)
	}
}
