//go:build unix

package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/harness"
	"github.com/reprise-engine/reprise/cmd/dev/testdb"
	"github.com/reprise-engine/reprise/plugins/brokertest"
	"github.com/reprise-engine/reprise/plugins/storetest"
)

var buildPlugin = harness.Program("cmd/reprise/testdata/plugin")

// install puts testdata/plugin into the shell's folder "plugins", as reprise-NAME for each name.
func (sh shell) install(names ...string) shell {
	sh.t.Helper()
	plugin, err := buildPlugin()
	must(sh.t, err)
	must(sh.t, os.MkdirAll(filepath.Join(sh.dir, "plugins"), 0o700))
	for _, name := range names {
		must(sh.t, os.Symlink(plugin, filepath.Join(sh.dir, "plugins", "reprise-"+name)))
	}
	return sh
}

func (sh shell) write(name, content string) {
	sh.t.Helper()
	must(sh.t, os.WriteFile(filepath.Join(sh.dir, name), []byte(content), 0o600))
}

func TestPluginsAreFoundAndPinned(t *testing.T) {
	t.Parallel()
	sh := newShell(t).install("store-file", "broker-local").with("REPRISE_LISTEN=127.0.0.1:0")
	sh.write("plugins/reprise-store-sqlite", "not a program: the built-in one must win")
	program, err := os.ReadFile(filepath.Join(sh.dir, "plugins", "reprise-store-file"))
	must(t, err)
	right, wrong := fmt.Sprintf("%x", sha256.Sum256(program)), strings.Repeat("0", 64)

	sh.run("serve", "--store", "file:a.db").exits(2, `"file"`, "sqlite", "no --plugin-dir", "reprise-store-file")
	sh.run("serve", "--plugin-dir", "nowhere").exits(1, "--plugin-dir")
	sh = sh.with("REPRISE_PLUGIN_DIR=plugins")
	sh.run("serve", "--store", "bolt:a.db").exits(2, "the folder plugins has no reprise-store-bolt", "file")
	sh.run("serve", "--store", "local").exits(2, "is a broker, not a store", "--broker")
	sh.run("serve", "--broker", "sqlite:a.db").exits(2, "is a store, not a broker")
	sh.run("serve", "--plugin-sha256", "file=abc").exits(2, "NAME=HEX")
	sh.run("serve", "--plugin-sha256", "flie="+right).exits(2, `"flie"`)
	sh.run("serve", "--store", "file:a.db", "--plugin-sha256", "file="+wrong).exits(1, "SHA-256", right)
	sh.run("serve", "--broker", "local", "--plugin-sha256", "reprise-broker-local="+wrong).exits(1, "SHA-256", right)

	server, sh := sh.serve(newData(t), "--store", "file:a.db", "--broker", "local", "--plugin-sha256", "file="+right, "--plugin-sha256", "local="+right)
	server.awaitLog("msg=opened plugin=store")
	sh.run("list", "--json").prints("[]")
	sh.run("run", guest, "echo", "--input", "1", "--data", newData(t), "--store", "file:b.db").prints("1")
	_, err = os.Stat(filepath.Join(sh.dir, "b.db"))
	must(t, err)
}

func TestPluginCheckPassesSoundPlugins(t *testing.T) {
	t.Parallel()
	sh := newShell(t).install("store-any", "broker-any")
	const shared = "share one process"
	o := sh.run("plugin", "check", "plugins/reprise-store-any", "locking:a.db").exits(0, shared, "the file is locked")
	for _, c := range storetest.Cases() {
		o.shows("ok   " + c.Name + " (")
	}
	if o := sh.run("plugin", "check", "plugins/reprise-store-any", "plain:b.db", "--case", "Racing").shows("ok   Racing"); strings.Contains(o.stderr, shared) {
		o.fatalf("want a process for each connection")
	}
	sh.run("plugin", "check", "plugins/reprise-broker-any", "memory").exits(0, "as a broker", "single host").shows("ok   " + brokertest.Cases()[0].Name)
}

func TestPluginCheckGivesAJoiningBrokerTheFurtherCases(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	sh.write("url", testdb.NewDatabase(t, testdb.Redis))
	sh.write("redis", "#!/bin/sh\nexec "+shellWord(binary)+" plugin serve redis\n")
	must(t, os.Chmod(filepath.Join(sh.dir, "redis"), 0o700))
	name := brokertest.SharedCases()[0].Name
	sh.run("plugin", "check", "redis", "@url", "--case", name).shows("ok   " + name)
}

func TestPluginCheckFails(t *testing.T) {
	t.Parallel()
	sh := newShell(t).install("store-any")
	const plugin = "plugins/reprise-store-any"
	fails := func(o outcome, texts ...string) {
		t.Helper()
		for _, text := range texts {
			if o.status != 1 || !strings.Contains(o.stdout+o.stderr, text) {
				o.fatalf("want status 1 and %q", text)
			}
		}
	}
	fails(sh.run("plugin", "check", plugin, "fenceless:a.db", "--case", "Need"),
		"ok   WritesNeedTheExpectedVersion", "FAIL FenceNeedsTheIncarnation", "got Applied", "1 of 3 cases failed")
	fails(sh.run("plugin", "check", plugin, "stalling:b.db", "--case", "EventsNeverChange", "--timeout", "1s"), "FAIL EventsNeverChange", "within 1s")

	sh.typing("v").run("secret", "set", "k", "--data", "used").exits(0)
	sh.run("plugin", "check", plugin, "plain:used/reprise.db").exits(1, "not empty")
	sh.run("plugin", "check", plugin, "plain:c.db", "--case", "Nonesuch").exits(2, "Nonesuch")
	sh.run("plugin", "check", "missing", "plain:c.db").exits(1, "missing")
}
