package httpapi

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/reprise-engine/reprise/host/internal/httpcall"
	"github.com/reprise-engine/reprise/sdk/api"
)

var rewrite = flag.Bool("update", false, "write openapi.yaml anew")

const updateCommand = "go test ./host/internal/httpapi -run TestOpenAPIIsUpToDate -update"

func TestOpenAPIIsUpToDate(t *testing.T) {
	want := generateDescription(t)
	if *rewrite {
		must(t, os.WriteFile("openapi.yaml", want, 0o644))
	}
	got, err := os.ReadFile("openapi.yaml")
	must(t, err)
	if !bytes.Equal(got, want) {
		t.Errorf("openapi.yaml is out of date: run %s", updateCommand)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func generateDescription(t *testing.T) []byte {
	text, err := os.ReadFile("testdata/operations.yaml")
	must(t, err)
	var document struct {
		OpenAPI                 string
		Info, Servers, Security any
		Paths, Components       map[string]object
	}
	must(t, yaml.Unmarshal(text, &document))
	g := &generator{
		t: t, schemas: document.Components["schemas"], types: map[string]reflect.Type{},
		files: map[string][]*ast.File{},
	}
	g.schemaOf(reflect.TypeFor[api.Chunk](), false)
	for _, r := range routes() {
		method, path, _ := strings.Cut(r.Pattern, " ")
		operation, described := document.Paths[path][strings.ToLower(method)].(object)
		if !described {
			t.Fatalf("testdata/operations.yaml lacks %s", r.Pattern)
		}
		g.addBodies(operation, r)
	}
	out := bytes.NewBufferString("# Generated from testdata/operations.yaml and package sdk/api. Do not edit it, but run\n# " + updateCommand + "\n")
	encoder := yaml.NewEncoder(out)
	encoder.SetIndent(2)
	must(t, encoder.Encode(document))
	return out.Bytes()
}

type generator struct {
	t *testing.T
	// schemas and types are by the schema's name, and files by package.
	schemas object
	types   map[string]reflect.Type
	files   map[string][]*ast.File
}

func (g *generator) addBodies(operation object, r httpcall.Route) {
	content := func(schema object) object { return object{"application/json": object{"schema": schema}} }
	if r.Request != nil {
		schema := g.schemaOf(r.Request, true)
		required := g.schemas[nameOf(r.Request)].(object)["required"] != nil
		operation["requestBody"] = object{"required": required, "content": content(schema)}
	}
	statuses, _ := operation["x-statuses"].([]any)
	delete(operation, "x-statuses")
	refusal := g.schemaOf(reflect.TypeFor[api.Refusal](), false)
	if r.Reply != nil {
		reply := g.schemaOf(r.Reply, false)
		if r.Operation != "" {
			reply = object{"allOf": []any{reply, g.schemaOf(reflect.TypeFor[api.WorkflowFrame](), false)}}
		} else if strings.HasPrefix(r.Path, "/worker/") {
			reply = object{"allOf": []any{reply, g.schemaOf(reflect.TypeFor[api.WorkerFrame](), false)}}
		}
		if statuses == nil {
			statuses = []any{http.StatusOK}
		}
		responses := object{}
		for _, status := range statuses {
			schema := reply
			if status.(int) >= http.StatusBadRequest {
				schema = object{"anyOf": []any{reply, refusal}}
			}
			responses[fmt.Sprint(status)] = object{
				"description": http.StatusText(status.(int)), "content": content(schema),
			}
		}
		operation["responses"] = responses
	}
	operation["responses"].(object)["default"] = object{
		"description": "After a 4xx status nothing has changed. After 503, send the request again with the same request_id.",
		"content":     content(refusal),
	}
}

// otherNames are for the types whose own names would be unclear, or taken.
var otherNames = map[string]string{
	"abi.Error": "Failure", "replay.Command": "RehearsedCommand", "httpapi.updateReply": "UpdateReply",
	"workerapi.registration": "RegisterRequest", "api.PollReply[ActivityTask]": "ActivityPollReply",
	"api.PollReply[RunTask]": "PollReply", "api.ScheduleList[ScheduleDescription]": "ScheduleList",
}

func nameOf(t reflect.Type) string {
	return cmp.Or(otherNames[strings.ReplaceAll(t.String(), t.PkgPath()+".", "")], t.Name())
}

func (g *generator) schemaOf(t reflect.Type, inRequest bool) object {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[time.Time]():
		return object{"type": "string", "format": "date-time"}
	case t == reflect.TypeFor[json.RawMessage]() || kind == reflect.Interface:
		return object{}
	case t == reflect.TypeFor[[]byte]():
		return object{"type": "string", "contentEncoding": "base64"}
	case kind == reflect.Pointer:
		return g.schemaOf(t.Elem(), inRequest)
	case kind == reflect.String:
		return object{"type": "string"}
	case kind == reflect.Bool:
		return object{"type": "boolean"}
	case kind == reflect.Int || kind == reflect.Int64:
		return object{"type": "integer", "format": "int64"}
	case kind == reflect.Float64:
		return object{"type": "number"}
	case kind == reflect.Slice:
		return object{"type": "array", "items": g.schemaOf(t.Elem(), inRequest)}
	case kind == reflect.Map:
		return object{"type": "object", "additionalProperties": g.schemaOf(t.Elem(), inRequest)}
	case strings.HasPrefix(t.Name(), "Loose["):
		return g.schemaOf(t.Field(0).Type, inRequest)
	case t.Name() == "":
		return g.objectOf(t, inRequest)
	}
	name := nameOf(t)
	if g.types[name] == nil {
		g.types[name] = t
		g.schemas[name] = g.objectOf(t, inRequest)
	} else if g.types[name] != t {
		g.t.Fatalf("%s and %s need different names: see otherNames", t, g.types[name])
	}
	return object{"$ref": "#/components/schemas/" + name}
}

func (g *generator) objectOf(t reflect.Type, inRequest bool) object {
	properties, required := object{}, []string(nil)
	for _, m := range httpcall.Members(t) {
		owner, inPointer := t, false
		for _, i := range m.Index[:len(m.Index)-1] {
			if owner = owner.Field(i).Type; owner.Kind() == reflect.Pointer {
				owner, inPointer = owner.Elem(), true
			}
		}
		words := strings.Split(m.Tag.Get("api"), ",")
		if slices.Contains(words, "required") || (!inRequest && !m.Optional && !inPointer) {
			required = append(required, m.Key)
		}
		properties[m.Key] = g.describe(g.memberOf(m, words, inRequest), owner, m.Name)
	}
	schema := object{"type": "object", "properties": properties}
	if required != nil {
		schema["required"] = required
	}
	return g.describe(schema, t, "")
}

func (g *generator) memberOf(m httpcall.Member, words []string, inRequest bool) object {
	schema := g.schemaOf(m.Type, inRequest)
	var types, values []any
	for _, kind := range []string{"array", "object"} {
		if slices.Contains(words, kind) {
			types = append(types, kind)
		}
	}
	if schema["type"] != nil {
		types = []any{schema["type"]}
	}
	for value := range strings.FieldsFuncSeq(m.Tag.Get("enum"), func(r rune) bool { return r == ',' }) {
		values = append(values, value)
	}
	mayBeNil := m.Type.Kind() == reflect.Pointer && !inRequest && !slices.Contains(words, "always")
	nullable := m.Null || (mayBeNil && (!m.Optional || m.Type.Elem().Kind() == reflect.Pointer))
	switch {
	case nullable && schema["$ref"] != nil:
		return object{"anyOf": []any{schema, object{"type": "null"}}}
	case nullable && values != nil:
		values = append(values, nil)
		fallthrough
	case nullable && types != nil:
		types = append(types, "null")
	}
	if len(types) == 1 {
		schema["type"] = types[0]
	} else if types != nil {
		schema["type"] = types
	}
	if values != nil {
		schema["enum"] = values
	}
	return schema
}

var capitalized = regexp.MustCompile(`\b[A-Z]\w*`)

// describe adds the comment of a type, or of one of its fields, with the members' names in place of the fields'.
func (g *generator) describe(schema object, t reflect.Type, field string) object {
	name, _, _ := strings.Cut(t.Name(), "[")
	text := strings.Join(strings.Fields(g.commentOf(t.PkgPath(), name, field)), " ")
	if rest, begins := strings.CutPrefix(text, name+" "); begins && field == "" {
		text = "This " + rest
	}
	text = capitalized.ReplaceAllStringFunc(text, func(word string) string {
		for _, m := range httpcall.Members(t) {
			if m.Name == word {
				return "`" + m.Key + "`"
			}
		}
		return word
	})
	if text != "" {
		schema["description"] = text
	}
	return schema
}

// commentOf gives a field that has no comment the last one before it, if that names the field.
func (g *generator) commentOf(pkg, name, field string) string {
	if g.files[pkg] == nil && pkg != "" {
		paths, err := filepath.Glob("../../.." + strings.TrimPrefix(pkg, "github.com/reprise-engine/reprise") + "/*.go")
		must(g.t, err)
		for _, path := range paths {
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
			must(g.t, err)
			g.files[pkg] = append(g.files[pkg], file)
		}
	}
	for _, file := range g.files[pkg] {
		for _, declaration := range file.Decls {
			d, isGeneral := declaration.(*ast.GenDecl)
			if !isGeneral || d.Tok != token.TYPE || d.Specs[0].(*ast.TypeSpec).Name.Name != name {
				continue
			}
			if field == "" {
				return d.Doc.Text()
			}
			var last string
			for _, f := range d.Specs[0].(*ast.TypeSpec).Type.(*ast.StructType).Fields.List {
				last = cmp.Or(f.Doc.Text(), last)
				isNamed := f.Doc != nil || slices.Contains(capitalized.FindAllString(last, -1), field)
				if len(f.Names) > 0 && f.Names[0].Name == field && isNamed {
					return last
				}
			}
		}
	}
	return ""
}

// Two embedded structs that have a field of the same name hide each other's, without a word from the compiler.
func TestNoMemberIsHidden(t *testing.T) {
	var check func(outer, inner reflect.Type)
	check = func(outer, inner reflect.Type) {
		for field := range inner.Fields() {
			key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			isKey := func(m httpcall.Member) bool { return m.Key == key }
			if key != "" && !slices.ContainsFunc(httpcall.Members(outer), isKey) {
				t.Errorf("%s lacks the member %s of %s", outer, key, inner)
			}
			if field.Anonymous && field.Type.Kind() == reflect.Pointer {
				check(outer, field.Type.Elem())
			} else if field.Anonymous {
				check(outer, field.Type)
			}
		}
	}
	g := &generator{t: t, schemas: object{}, types: map[string]reflect.Type{}, files: map[string][]*ast.File{}}
	for _, r := range routes() {
		g.addBodies(object{"responses": object{}}, r)
	}
	for _, described := range g.types {
		check(described, described)
	}
}
