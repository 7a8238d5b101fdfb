package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A test of the host holds this file to the routes that it serves.
const openAPIFile = "host/internal/httpapi/openapi.yaml"

var wildcard = regexp.MustCompile(`\{\w+\}`)

// routeFacts gives each route with the role that it needs.
func routeFacts(r release) (facts, error) {
	text, err := os.ReadFile(filepath.Join(r.dir, openAPIFile))
	if err != nil {
		return nil, err
	}
	var document struct{ Paths map[string]map[string]any }
	if err := yaml.Unmarshal(text, &document); err != nil {
		return nil, err
	}
	f := facts{}
	for path, item := range document.Paths {
		for method, operation := range item {
			if operation, ok := operation.(map[string]any); ok {
				role, _ := operation["x-role"].(string)
				f[strings.ToUpper(method)+" "+wildcard.ReplaceAllString(path, "{}")] = "role " + role
			}
		}
	}
	return f, nil
}
