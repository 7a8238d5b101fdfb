package main

import (
	"maps"
	"strings"
	"testing"
)

func TestGoAPI(t *testing.T) {
	const public = `package p
import "example.com/m/CASE/internal/inner"
const Version = 1
var Default int
type Config struct{ Name string; hidden int }
func (*Config) Check() error { return nil }
type Store interface{ Get() int }
func Open(name string) *Config { return nil }
func Run[In any](In) {}
func helper() {}
type Limits = inner.Limits
func List() map[string][]*inner.Row { return nil }
`
	const inner = `package inner
type Limits struct{ Bytes int64; Nested Nested }
type Nested struct{ Depth int }
type Row struct{}
func (Row) Key() string { return "" }
type Private struct{ Count int }
`
	edits := map[string]edit{
		"newfunction":      {"func helper", "func More() {}\nfunc helper", ""},
		"newfield":         {"Name string;", "Name, More string;", ""},
		"newmethod":        {"func helper", "func (Config) More() {}\nfunc helper", ""},
		"newinternalfield": {"Bytes int64", "Bytes, More int64", ""},
		"unexported":       {"hidden int", "other bool", ""},
		"unreachable":      {"Count int", "", ""},
		"function":         {"func Open", "func Start", "Open: removed"},
		"parameter":        {"name string)", "name string, more ...int)", "Open: changed"},
		"field":            {"Name string", "Name []byte", "Config.Name: changed"},
		"method":           {"Check()", "Verify()", "(*Config).Check: removed"},
		"interface":        {"Get() int", "Get() int; Put()", "Store.Put: added"},
		"constant":         {"Version = 1", "Version = 2", "Version: value changed"},
		"variable":         {"Default int", "Default int64", "Default: changed"},
		"constraint":       {"In any", "In comparable", "Run: changed"},
		"comparable":       {"hidden int", "hidden []int", "Config: old is comparable"},
		"aliased":          {"Bytes int64", "Size int64", "inner: Limits.Bytes: removed"},
		"nested":           {"Depth int", "Depth string", "inner: Nested.Depth: changed"},
		"returned":         {"Key()", "ID()", "inner: Row.Key: removed"},
	}
	// Each case is a package of one pair of modules, which are compiled once.
	before := map[string]string{"go.mod": "module example.com/m\ngo 1.26\n", "sdk/activity/a.go": "package activity"}
	after := maps.Clone(before)
	for name, e := range edits {
		both := strings.ReplaceAll(public, "CASE", name) + "\x00" + inner
		before[name+"/p.go"], before[name+"/internal/inner/inner.go"], _ = strings.Cut(both, "\x00")
		after[name+"/p.go"], after[name+"/internal/inner/inner.go"], _ = strings.Cut(e.apply(t, both), "\x00")
	}
	for _, c := range []struct{ file, before, after, want string }{
		{"newpackage/p.go", "", "package p; func F() {}", ""},
		{"oldpackage/p.go", "package p; func F() {}", "", "oldpackage: removed"},
		{"command/main.go", "package main; func F() {}; func main() {}", "", ""},
		{"internal/p/p.go", "package p; func F() {}", "", ""},
		{"cmd/dev/testdb/p.go", "package p; func F() {}", "", ""},
		{"plugins/testdb/p.go", "package p; func F() {}", "", ""},
		{"wasm/history/p.go", "package p; type ExportWriter int; func F() {}", "package p; func F() {}", ""},
		{"sdk/workflow/p_wasip1.go", "package p; func F() {}", "package p", "sdk/workflow: F: removed"},
	} {
		if c.before != "" {
			before[c.file] = c.before
		}
		if c.after != "" {
			after[c.file] = c.after
		}
		folder, _, _ := strings.Cut(c.file, "/")
		edits[folder] = edit{want: c.want}
	}

	breaks, err := goBreaks(checkout(t, before), checkout(t, after))
	if err != nil {
		t.Fatal(err)
	}
	byFolder := map[string][]string{}
	for _, b := range breaks {
		folder := b[:strings.IndexAny(b, "/:")]
		byFolder[folder] = append(byFolder[folder], b)
	}
	for name, e := range edits {
		t.Run(name, func(t *testing.T) { e.judge(t, byFolder[name]) })
	}
}
