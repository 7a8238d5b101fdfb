//go:build unix

package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func eachCommand(cmd *cobra.Command, visit func(*cobra.Command)) {
	if !cmd.HasSubCommands() {
		visit(cmd)
	}
	for _, sub := range cmd.Commands() {
		eachCommand(sub, visit)
	}
}

func TestEveryFlagForALengthOfTimeTakesDays(t *testing.T) {
	lengths := 0
	eachCommand(rootCommand(), func(cmd *cobra.Command) {
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			if f.Value.Type() != "duration" {
				return
			}
			lengths++
			if err := f.Value.Set("1d12h"); err != nil || f.Value.String() != "36h0m0s" {
				t.Errorf("%s --%s: got %s, %v", cmd.CommandPath(), f.Name, f.Value, err)
			}
		})
	})
	if lengths == 0 {
		t.Fatal("no flag takes a length of time")
	}
}

func TestEveryCommandRefusesSurplusArguments(t *testing.T) {
	eachCommand(rootCommand(), func(cmd *cobra.Command) {
		if !strings.HasSuffix(cmd.Use, "...") && cmd.ValidateArgs(slices.Repeat([]string{"x"}, 3)) == nil {
			t.Errorf("%s takes three arguments", cmd.CommandPath())
		}
	})
}

func TestFlagThatWouldBeDroppedIsRefused(t *testing.T) {
	t.Parallel()
	sh := connected(t)
	sh.run("start", "echo", "--input", "1", "--input=2").exits(2, "--input", "more than once")
	sh.run("export", "none", "-o", "a.json", "--output", "b.json").exits(2, "--output", "more than once")
	sh.run("redrive", "none", "--dry-run", "--dry-run=false").exits(2, "--dry-run", "more than once")
	if o := sh.run("list", "--token", "hunter1", "--token", "hunter2").exits(2); strings.Contains(o.stderr, "hunter") {
		o.fatalf("the value is repeated")
	}
	sh.run("deploy", guest, "--env", "A=1", "--env", "A=2").exits(2, "A", "more than once")
	sh.run("schedule", "create", "zoned", "echo", "--every", "1d", "--timezone", "Europe/Berlin").exits(2, "--cron")
	sh.run("run", guest, "echo", "--data", newData(t), "--lease", "0").exits(2, "--lease")
	sh.run("start", "echo", "--id", "days", "--input", `"--input"`, "--run-timeout", "2d", "--wait", "--wait").
		prints(`"--input"`)
	sh.run("export", "days", "-o", "run.json").exits(0)
	sh.run("replay", "run.json", "--query", "q", "--args", "[1,2]").exits(2, "one argument")
}

func TestRunKeepsItsSettingsUnlessToldToDropThem(t *testing.T) {
	t.Parallel()
	sh, data := newShell(t), newData(t)
	run := func(flags ...string) outcome {
		return sh.run(append([]string{"run", guest, "settings", "--data", data, "--input", `"key"`}, flags...)...)
	}
	sh.typing("v").run("secret", "set", "key", "--data", data).exits(0)
	run("--secret", "key", "--env", "GREETING=hi").prints(`"hi v"`)
	run().prints(`"hi v"`)
	run("--secret", "key").exits(1, "--env GREETING", "--drop-settings")
	run("--secret", "key", "--drop-settings").prints(`" v"`)
}

func TestUpgradeDropsSettingsOnlyWhenToldTo(t *testing.T) {
	t.Parallel()
	_, sh := newShell(t).serve(newData(t))
	sh.run("deploy", guest, "--env", "FIRST=1").exits(0)
	sh.run("start", "nap", "--id", "nap").exits(0)
	sh.run("deploy", guest, "--drop-settings").exits(0)
	sh.run("upgrade", guest, "--id", "nap").exits(1, "--env FIRST", "--drop-settings")
	sh.run("upgrade", guest).failsCheck("1 run cannot move")
	sh.run("upgrade", guest, "--drop-settings").exits(0)
	sh.run("history", "nap").shows("WorkflowUpgraded")
}

func TestHostWithoutTheStoresKeyRefusesToStart(t *testing.T) {
	t.Parallel()
	sh, data := newShell(t), newData(t)
	keyFile := filepath.Join(data, "secret.key")
	sh.run("namespace", "create", "other", "--data", data).exits(0)
	sh.typing("v").run("secret", "set", "key", "--data", data, "--namespace", "other").exits(0)
	refusals := func() {
		t.Helper()
		mend := []string{keyFile, "--secret-key-file", "reprise secret reset --data " + data}
		sh.typing("v").run("secret", "set", "more", "--data", data).exits(1, mend...)
		sh.run("serve", "--listen", "127.0.0.1:0", "--data", data).exits(1, mend...)
		sh.run("run", guest, "echo", "--data", data).exits(1, mend...)
		// These need no key.
		sh.run("secret", "list", "--data", data, "--namespace", "other").prints(`["key"]`)
		sh.run("token", "list", "--data", data).exits(0)
		sh.run("verify", "--data", data).exits(0)
	}
	must(t, os.Remove(keyFile))
	refusals()
	if _, err := os.Stat(keyFile); err == nil {
		t.Fatal("a key was made that cannot be the right one")
	}
	must(t, os.WriteFile(keyFile, []byte(strings.Repeat("k", 32)), 0o600))
	refusals()

	copied := "sqlite:" + filepath.Join(sh.dir, "copy.db")
	sh.run("store", "copy", "sqlite:"+filepath.Join(data, "reprise.db"), copied).exits(0)
	sh.run("serve", "--listen", "127.0.0.1:0", "--data", data, "--store", copied).exits(1, "secret reset", "--store")

	sh.run("secret", "reset", "--data", data).exits(2, "--yes")
	sh.run("secret", "reset", "--data", data, "--yes").prints(`[{"namespace":"other","name":"key"}]`)
	_, sh = sh.serve(data)
	sh.typing("v").run("secret", "set", "key").exits(0)
}

func TestServerEndsOnceAnotherKeyHasSealedASecret(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	store := "sqlite:" + filepath.Join(sh.dir, "shared.db")
	first, throughFirst := sh.serve(newData(t), "--store", store)
	second, throughSecond := sh.serve(newData(t), "--store", store)
	throughFirst.typing("v").run("secret", "set", "key").exits(0)
	throughSecond.typing("w").run("secret", "set", "key").exits(1, "key")
	second.wait().exits(1, "--secret-key-file")
	first.signal(syscall.SIGTERM)
	first.wait().exits(0)
}
