package projectfile

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func read(t *testing.T, name, content string) (File, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	f, err := Read(dir)
	f.Path = ""
	return f, err
}

func TestFileIsReadAsItWasMeant(t *testing.T) {
	const clean = "allow_http: [api.stripe.com, \"*.example.com\"]\nenv: {CITY: Zürich}\nsecrets: [stripe-key]\n"
	all := File{AllowHTTP: []string{"api.stripe.com", "*.example.com"}, Env: map[string]string{"CITY": "Zürich"}, Secrets: []string{"stripe-key"}}
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	for content, want := range map[string]File{
		clean:                                   all,
		"\ufeff" + clean:                        all,
		strings.ReplaceAll(clean, "\n", "\r\n"): all,
		utf16:                                   all,
		"---\n" + clean + "---\n":               all,
		"allow_http:\n- api.stripe.com # pay\n- '*.example.com'\nenv:\n  CITY: Zürich\nsecrets: stripe-key": all,

		"":                                      {},
		"# nothing yet\n":                       {},
		"secrets:\nallow_http: []\n":            {},
		"allow_http: [localhost:80, 127.0.0.1]": {AllowHTTP: []string{"localhost:80", "127.0.0.1"}},
		"env: {PORT: 8080, DEBUG: true, ZIP: 01234, V: 1.10, NO: no, DAY: 2030-01-02, NONE: '', HOME: $HOME}": {Env: map[string]string{
			"PORT": "8080", "DEBUG": "true", "ZIP": "01234", "V": "1.10", "NO": "no", "DAY": "2030-01-02", "NONE": "", "HOME": "$HOME",
		}},
		"env: {API: &api a.test}\nallow_http: [*api]": {Env: map[string]string{"API": "a.test"}, AllowHTTP: []string{"a.test"}},
	} {
		if got, err := read(t, Name, content); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave %+v, %v; want %+v", content, got, err, want)
		}
	}
}

func TestMistakeIsRefusedWithItsLine(t *testing.T) {
	for content, want := range map[string]string{
		"env: {}\r\n\r\nallow-http: [a]":        `line 3: there is no key "allow-http"; the keys are: allow_http, env, secrets`,
		"Env: {}":                               `line 1: there is no key "Env"`,
		"env:\nREGION: private":                 `line 2: there is no key "REGION"`,
		"secrets: [a]\nsecrets: [b]":            "line 2: secrets is given again, after line 1",
		"env:\n  A: private\n  A: private":      "line 3: A is given again, after line 2",
		"env:\n  COLOR: #private":               "line 2: COLOR has no value",
		"env:\n  A: [private]":                  "line 2: the value of A is not plain text",
		"env:\n  A: !secret private":            "line 2: the value of A is not plain text",
		"env:\n  - A=private":                   "line 2: env takes lines of the form NAME: VALUE",
		"env: {A=private}":                      "line 1: env takes NAME: VALUE",
		"env: {'': private}":                    "line 1: env has a key that is not a name",
		"secrets: {key: private}":               "line 1: secrets takes a list of names",
		"secrets:\n- a\n- key=private":          "line 3: secrets takes a list of names",
		"secrets:\n- a\n-\n":                    "line 3: secrets takes a list of names",
		"allow_http: a.test, b.test":            "line 1: allow_http takes a list of names",
		"env: {}\nallow_http: [*.example.com]":  "On line 2, put quotes around",
		"allow_http:\n  - *\n":                  "On line 2, put quotes around",
		"env:\n\tA: private":                    "On line 2, indent with spaces",
		"env: {}\nsecrets: 'a\n":                "not valid YAML: line 2",
		"env:\n  CITY: Z\xfcrich":               "line 2: it is not UTF-8",
		"e\x00n\x00v\x00":                       "save it as UTF-8",
		"env:\n  A:\u00a0private\n  B: 1":       "On line 2, replace the no-break space",
		"```yaml\nenv: {}\n```":                 "On line 1, remove the ```",
		"- env":                                 "line 1: the file takes lines of the form",
		"secrets: [a]\n---\nallow_http: [b]\n ": "line 2: a second document",
	} {
		_, err := read(t, Name, content)
		if err == nil || !strings.Contains(err.Error(), Name+": ") || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "private") {
			t.Errorf("%q gave %v; want %q, and no value", content, err, want)
		}
	}
}

func TestNameThatIsNearlyRightIsRefused(t *testing.T) {
	for _, name := range []string{"reprise.yml", "Reprise.yaml", "REPRISE.YML", "reprise.yaml.txt", ".reprise.yaml"} {
		if _, err := read(t, name, "secrets: [a]"); err == nil || !strings.Contains(err.Error(), name+" would be ignored") {
			t.Errorf("%s gave %v", name, err)
		}
	}
	for _, name := range []string{"reprise.yaml~", "reprise.yaml.example", "compose.yaml"} {
		if f, err := read(t, name, "secrets: [a]"); err != nil || f.Secrets != nil {
			t.Errorf("%s gave %+v, %v", name, f, err)
		}
	}
}
