//go:build unix

package main

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/reprise-engine/reprise/sdk/client"
)

func TestFlagsAddToTheManualsProjectFile(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/cli.md")
	must(t, err)
	sh := newShell(t)
	for _, block := range fencedBlock.FindAllStringSubmatch(string(page), -1) {
		if block[1] == "yaml" {
			sh.write("reprise.yaml", block[2])
		}
	}
	flags := deployFlags{allowHTTP: []string{"api.stripe.com", "b.test"}, env: []string{"REGION=us", "B="}, secrets: []string{"b"}}
	got, err := flags.options(sh.dir)
	must(t, err)
	want := client.DeployOptions{
		AllowHTTP: []string{"api.stripe.com", "*.example.com", "b.test"},
		Env:       map[string]string{"REGION": "us", "B": ""},
		Secrets:   []string{"stripe-key", "b"},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}

	sh.write("reprise.yaml", "")
	got, err = flags.options(sh.dir)
	must(t, err)
	if !reflect.DeepEqual(got.Secrets, []string{"b"}) {
		t.Errorf("with the file emptied, the secrets are %q", got.Secrets)
	}
}

func TestRunReadsTheProjectFileAndDropsNothingUnasked(t *testing.T) {
	t.Parallel()
	sh, data := newShell(t), newData(t)
	must(t, os.Symlink(guest, filepath.Join(sh.dir, "guest.wasm")))
	run := func(flags ...string) outcome {
		return sh.run(append([]string{"run", "guest.wasm", "settings", "--data", data, "--input", `"key"`}, flags...)...)
	}
	sh.typing("v").run("secret", "set", "key", "--data", data).exits(0)
	sh.write("reprise.yaml", "secrets: key\nenv: {GREETING: 007}\n")
	run().prints(`"007 v"`).exits(0, "Taking settings from reprise.yaml")
	sh.write("reprise.yaml", "secrets: key\nevn: {GREETING: 007}\n")
	run().exits(1, `reprise.yaml: line 2: there is no key "evn"`)
	sh.write("reprise.yaml", "")
	run().prints(`"007 v"`).exits(0, "Kept --env GREETING", "--drop-settings")
	sh.write("reprise.yaml", "secrets: key\n")
	run().exits(1, "would take away --env GREETING", "--drop-settings")
	run("--drop-settings").prints(`" v"`)
}

func TestDeployAndUpgradeReadTheProjectFile(t *testing.T) {
	t.Parallel()
	_, sh := newShell(t).serve(newData(t))
	must(t, os.Symlink(guest, filepath.Join(sh.dir, "guest.wasm")))
	sh.write("reprise.yaml", "env: {FIRST: 1}")
	var deployed client.Deployment
	sh.run("deploy", "guest.wasm").decode(&deployed)
	sh.run("start", "nap", "--id", "nap").exits(0)

	sh.write("reprise.yaml", "env: {SECOND: 2}")
	sh.run("upgrade", "guest.wasm", "--id", "nap").exits(1, "would take away --env FIRST")
	// A hash has no folder, so the run keeps what is deployed.
	sh.run("upgrade", deployed.Module, "--id", "nap").exits(0)
	sh.run("upgrade", "guest.wasm", "--id", "nap", "--env", "FIRST=1").exits(0)
	sh.run("upgrade", deployed.Module, "--id", "nap").exits(1, "would take away --env SECOND")
}
