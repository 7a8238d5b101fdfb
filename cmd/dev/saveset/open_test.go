//go:build unix

package main

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/harness"
	"github.com/reprise-engine/reprise/cmd/dev/testdb"
)

var (
	savedSet = flag.String("set", "", "the absolute path of a set that was saved earlier, to open in place of a new one")
	setStore = flag.String("set-store", "", "the URL of that set's database, if it is on a server; the test changes it")
	base     = flag.String("base", "", "the absolute path of a folder with another commit's reprise and saveset, to save the new set")
	servers  = flag.Bool("servers", false, "save a set on each database server that the environment names, too")
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestSavedSetOpensAndItsRunsFinish(t *testing.T) {
	current, err := harness.Binary()
	must(t, err)
	if *savedSet != "" {
		open(t, current, *savedSet, *setStore)
		return
	}
	saveAndOpen := func(t *testing.T, store string) {
		dir := filepath.Join(t.TempDir(), "set")
		if *base == "" {
			must(t, save(t.Context(), current, store, dir))
		} else {
			must(t, saveWithBase(store, dir))
		}
		open(t, current, dir, store)
	}
	t.Run("sqlite", func(t *testing.T) { saveAndOpen(t, "") })
	for _, kind := range testdb.Databases {
		if *servers && os.Getenv(kind.Variable()) != "" {
			t.Run(string(kind), func(t *testing.T) { saveAndOpen(t, testdb.NewDatabase(t, kind)) })
		}
	}
	if *servers && *base != "" && os.Getenv(testdb.MariaDB.Variable()) != "" {
		t.Run("mariadb", func(t *testing.T) { moveFromMariaDB(t, current) })
	}
}

func saveWithBase(store, dir string) error {
	_, err := harness.Output(exec.Command(filepath.Join(*base, "saveset"), "-reprise", filepath.Join(*base, "reprise"), "-store", store, dir))
	return err
}

// open works on a copy of the set's data folder.
func open(t *testing.T, reprise, dir, store string) {
	var set manifest
	text, err := os.ReadFile(filepath.Join(dir, manifestFile))
	must(t, err)
	must(t, decode(text, &set))
	if set.OnServer != (store != "") {
		t.Fatal("give -set-store if the set's database is on a server, and only then")
	}
	if len(set.Answers) == 0 || len(set.Cases) == 0 || len(set.Replays) == 0 {
		t.Fatalf("%s lacks answers, cases or replays", manifestFile)
	}
	t.Logf("the set was saved by %s", encode(set.Version))
	data := copyOfData(t, dir)

	t.Run("store", func(t *testing.T) { finishRuns(t, reprise, &set, data, store) })
	t.Run("exports", func(t *testing.T) { replayExports(t, reprise, &set, dir, data) })
	if store == "" {
		t.Run("damaged", func(t *testing.T) { changeBits(t, reprise, copyOfData(t, dir)) })
		t.Run("encrypted", func(t *testing.T) {
			data := copyOfData(t, dir)
			finishRuns(t, reprise, &set, data, "", "--encrypt")
			checkSealed(t, data)
		})
	}
}

func finishRuns(t *testing.T, reprise string, set *manifest, data, store string, flags ...string) {
	server, err := harness.Serve(t.Context(), reprise, data, store, flags...)
	must(t, err)
	defer func() {
		if err := server.Stop(); err != nil || t.Failed() {
			t.Errorf("the server ended with the error %v, and its log is:\n%s", err, &server.Stderr)
		}
	}()
	verify := harness.Command(t.Context(), reprise, "verify", "--data", data)
	_, err = harness.Output(harness.WithStore(verify, store))
	must(t, err)

	s := &session{address: server.Address, token: set.Token}
	for _, answer := range set.Answers {
		if _, err := s.take(t.Context(), answer); err != nil {
			t.Error(err)
		}
	}
	if *base != "" {
		switchFormat(t, server, set, reprise, data, store)
	}
	for _, c := range set.Cases {
		t.Run(c.Name, func(t *testing.T) {
			_, err := s.take(t.Context(), c.Steps...)
			must(t, err)
		})
	}
	_, err = s.take(t.Context(), get("/workflows?status=running").until(object{"workflows": []any{}}))
	must(t, err)
	if len(flags) > 0 {
		awaitRewrite(t, server)
	}
}

func replayExports(t *testing.T, reprise string, set *manifest, dir, data string) {
	// On Linux this has replay use what the server has compiled.
	caches := t.TempDir()
	must(t, os.Mkdir(filepath.Join(caches, "reprise"), 0o700))
	must(t, os.Symlink(filepath.Join(data, "cache"), filepath.Join(caches, "reprise", "compiled")))
	for module, files := range set.Replays {
		args := []string{"replay"}
		if module != "" {
			args = append(args, filepath.Join(dir, modulesFolder, module))
		}
		for _, file := range files {
			args = append(args, filepath.Join(dir, exportsFolder, file))
		}
		replay := harness.Command(t.Context(), reprise, args...)
		replay.Env = append(replay.Env, "XDG_CACHE_HOME="+caches)
		_, err := harness.Output(replay)
		must(t, err)
	}
}

func TestReplyMayGainMembersAndNothingElse(t *testing.T) {
	const want = `{"a":[{"n":9007199254740993}],"b":null}`
	for got, passes := range map[string]bool{
		want: true,
		`{"a":[{"n":9007199254740993,"new":1}],"b":null,"new":1}`: true,
		`{"a":[{"n":9007199254740992}],"b":null}`:                 false,
		`{"a":[{"n":"9007199254740993"}],"b":null}`:               false,
		`{"a":[{"n":9007199254740993},{}],"b":null}`:              false,
		`{"a":[{"n":9007199254740993}]}`:                          false,
		`{"a":[{"n":9007199254740993}],"b":{}}`:                   false,
		`{"a":[],"b":null}`:                                       false,
	} {
		var gotValue, wantValue any
		must(t, decode([]byte(got), &gotValue))
		must(t, decode([]byte(want), &wantValue))
		if err := lacks("the reply", gotValue, wantValue); (err == nil) != passes {
			t.Errorf("%s: the error is %v", got, err)
		}
	}
}
