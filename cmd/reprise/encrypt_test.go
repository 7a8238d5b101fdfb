//go:build unix

package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestAStoreIsEncryptedAndItsKeyRotatedWhileItIsServed(t *testing.T) {
	t.Parallel()
	data := newData(t)
	keyFile := filepath.Join(data, "secret.key")
	server, sh := newShell(t).serve(data, "--encrypt")
	sh.typing("sesame").run("secret", "set", "key").exits(0)
	sh.run("deploy", guest).exits(0)
	sh.run("start", "nap", "--id", "nap").exits(0)
	sh.run("token", "list", "--data", data).exits(0)

	sh.run("store", "rotate-key", "--data", data).exits(1, "reprise store add-key")
	sh.run("store", "add-key", "--data", data).exits(0, "every host")
	sh.run("store", "rotate-key", "--data", data).exits(0, "only the last key")
	sh.run("signal", "nap", "go", "--input", `"CardNumber4111"`).exits(0)
	server.signal(syscall.SIGTERM)
	server.wait().exits(0)
	stored, err := os.ReadFile(filepath.Join(data, "reprise.db"))
	if must(t, err); bytes.Contains(stored, []byte("CardNumber4111")) {
		t.Error("the file has the signal's input")
	}

	text, err := os.ReadFile(keyFile)
	must(t, err)
	keys := strings.Fields(string(text))
	must(t, os.WriteFile(keyFile, []byte(keys[0]), 0o600))
	for _, command := range [][]string{{"serve", "--listen", "127.0.0.1:0"}, {"verify"}} {
		sh.run(append(command, "--data", data)...).exits(1, "is encrypted", "secret.key holds another")
	}
	sh.run("secret", "reset", "--data", data, "--yes").exits(1, "is encrypted")

	must(t, os.WriteFile(keyFile, []byte("\ufeff"+strings.ToUpper(keys[1])+"\r\n"), 0o600))
	sh.run("verify", "--data", data).shows(`"flaw_count":0`)
	_, sh = sh.serve(data)
	sh.run("result", "nap").prints(`"CardNumber4111"`)
	sh.run("deploy", guest, "--secret", "key").exits(0)
}

func TestADamagedRunIsBlockedAndCanBeEndedAndDeleted(t *testing.T) {
	t.Parallel()
	data := newData(t)
	server, sh := newShell(t).serve(data)
	sh.run("deploy", guest).exits(0)
	sh.run("start", "nap", "--id", "nap").exits(0)
	server.signal(syscall.SIGTERM)
	server.wait().exits(0)
	execute(t, filepath.Join(data, "reprise.db"), "UPDATE reprise_events SET data = CAST(data || ' ' AS BLOB)")

	if o := sh.run("verify", "--data", data); o.status != 1 || !strings.Contains(o.stderr, "event 1 of run") {
		o.fatalf("want the row's name")
	}
	_, sh = sh.serve(data)
	sh.run("signal", "nap", "go", "--input", `"rested"`).exits(0)
	sh.run("result", "nap").exits(1, "blocked", "is damaged")
	sh.run("list").shows("damaged")
	sh.run("delete", "nap").exits(2, "--yes")
	sh.run("delete", "nap", "--yes").exits(1, "reprise terminate")
	sh.run("terminate", "nap").exits(0)
	sh.run("delete", "nap", "--yes").exits(0, "Deleted 1 run")
	sh.run("verify", "--data", data).shows(`"flaw_count":0`)
}
