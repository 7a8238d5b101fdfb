//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/harness"
	"github.com/reprise-engine/reprise/cmd/dev/testtools"
	"github.com/reprise-engine/reprise/sdk/client"
	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/payload"
)

// conformanceModules builds each language's once, into a file.
var conformanceModules = map[string]func() (string, error){
	"go": buildOnce("sdk/testdata/conformance"), "rust": buildOnce("sdk/rust/conformance"),
	"typescript": buildOnce("sdk/typescript/conformance"), "c": buildOnce("sdk/c/conformance"),
}

var toolchains = map[string]testtools.Tool{"rust": testtools.Rust, "typescript": testtools.TypeScript, "c": testtools.C}

func buildOnce(dir string) func() (string, error) {
	return sync.OnceValues(func() (string, error) {
		wasm, err := harness.Module(filepath.Join(checkout, dir))()
		if err != nil {
			return "", err
		}
		file := filepath.Join(scratch, filepath.Base(filepath.Dir(dir))+".wasm")
		return file, os.WriteFile(file, wasm, 0o600)
	})
}

// moduleIn skips the test if the language's toolchain is not installed.
func moduleIn(t *testing.T, language string) string {
	t.Helper()
	if toolchain := toolchains[language]; toolchain != nil {
		testtools.Need(t, toolchain)
	}
	file, err := conformanceModules[language]()
	must(t, err)
	return file
}

func inEachLanguage(t *testing.T, test func(t *testing.T, language, module string)) {
	t.Parallel()
	for language := range conformanceModules {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			test(t, language, moduleIn(t, language))
		})
	}
}

// withSharedCompileCache has commands with no data folder use the tests' cache, and not the developer's.
func (sh shell) withSharedCompileCache() shell {
	must(sh.t, os.MkdirAll(harness.CompileCache(), 0o700))
	for _, cache := range []string{"cache", "Library/Caches"} {
		must(sh.t, os.MkdirAll(filepath.Join(sh.dir, cache, "reprise"), 0o700))
		must(sh.t, os.Symlink(harness.CompileCache(), filepath.Join(sh.dir, cache, "reprise", "compiled")))
	}
	return sh.with("XDG_CACHE_HOME="+filepath.Join(sh.dir, "cache"), "HOME="+sh.dir)
}

func TestEachLanguageConforms(t *testing.T) {
	inEachLanguage(t, func(t *testing.T, _, module string) {
		newShell(t).withSharedCompileCache().run("guest", "check", module).exits(0, "66 of 66 cases passed").shows("M11", ", cached", ", evicted")
	})
}

func TestGuestCheckCatchesAModuleThatIsWrong(t *testing.T) {
	t.Parallel()
	wasm, err := os.ReadFile(moduleIn(t, "go"))
	must(t, err)
	sh := newShell(t).withSharedCompileCache()
	sh.save("wrong.wasm", bytes.ReplaceAll(wasm, []byte("stalling"), []byte("Stalling")))
	sh.run("guest", "check", "wrong.wasm", "--case", "cancellation, ").failsCheck("2 of 2 cases failed").shows("FAIL cancellation", `is "Stalling", and should be "stalling"`)
	sh.run("guest", "check", "wrong.wasm", "--case", "zzz").exits(2, "no guest case")
}

func TestANewProjectRunsOutsideTheCheckout(t *testing.T) {
	inEachLanguage(t, func(t *testing.T, language, _ string) {
		sh := newShell(t)
		sh.run("init", "x y", "--lang", language).exits(0)
		sh.run("run", "x y", "--data", newData(t)).prints(`"Hello, world!"`)
		sh.run("run", "x y", "--data", newData(t), "--input", `{"name":"Zoë \"Z\""}`).prints(`"Hello, Zoë \"Z\"!"`)
	})
}

func TestARunIsUpgradedHalfWayToItsTwinInAnotherLanguage(t *testing.T) {
	inEachLanguage(t, func(t *testing.T, _, twin string) {
		_, sh := newShell(t).serve(newData(t))
		sh.run("deploy", moduleIn(t, "go")).exits(0)
		sh.run("start", "sequence", "--id", "s", "--input", "7").exits(0)
		eventually(t, "its first step is done", func() bool { return strings.Contains(sh.run("history", "s").stdout, "ActivityCompleted") })
		var upgraded struct{ Module string }
		sh.run("upgrade", twin, "--id", "s", "--json").decode(&upgraded)
		sh.run("signal", "s", "go", "--input", `"went"`).exits(0)
		sh.run("result", "s").prints(`[7,"went",8]`)
		var d client.Description
		if sh.run("describe", "s", "--json").decode(&d); d.Module != upgraded.Module {
			t.Fatalf("the run ended on %s, and not on %s", d.Module, upgraded.Module)
		}
	})
}

// All three modules have the same workflow types, and each run takes the one that is deployed when it starts.
func TestATypeScriptParentStartsARustChildThatMessagesGo(t *testing.T) {
	t.Parallel()
	const value = `{"ключ":["naïve 😀 日本語 e\u0301 \u0000\"\\",{"deep":[[{}],null,-0.5]}],"most":9223372036854775807}`
	modules := []string{moduleIn(t, "go"), moduleIn(t, "typescript"), moduleIn(t, "rust")}
	_, sh := newShell(t).serve(newData(t))
	var deployed [3]client.Deployment
	sh.run("deploy", modules[0]).decode(&deployed[0])
	sh.run("start", "mailroom", "--id", "go", "--input", `[{"op":"receive","stream":"in"},{"op":"return"}]`).exits(0)
	sh.run("deploy", modules[1]).decode(&deployed[1])
	sh.run("start", "parent", "--id", "ts", "--input", fmt.Sprintf(
		`{"type":"mailroom","input":[{"op":"send","stream":"in","target":"go","value":%s},{"op":"receive","stream":"back"},{"op":"return"}]}`, value)).exits(0)
	sh.run("deploy", modules[2]).decode(&deployed[2])
	sh.run("signal", "ts", "go", "--input", `""`).exits(0)
	eventually(t, "the child", func() bool { return sh.run("describe", "ts/child").status == 0 })
	sh.run("send", "ts/child", "back", "--input", value).exits(0)

	for i, id := range []string{"go", "ts", "ts/child"} {
		var result json.RawMessage
		var d client.Description
		sh.run("result", id).decode(&result)
		if sh.run("describe", id, "--json").decode(&d); !payload.Equal(history.JSONPayload(result), history.JSONPayload([]byte("["+value+"]"))) || d.Module != deployed[i].Module {
			t.Errorf("%s, on the module %s, has the result %s", id, d.Module, result)
		}
	}
}
