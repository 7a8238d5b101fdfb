//go:build unix

package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestShutdownLetsActivitiesFinish(t *testing.T) {
	t.Parallel()
	g, data := newGate(t), newData(t)
	server, sh := newShell(t).serve(data, "--grace", "1h")
	sh.run("deploy", guest, "--allow-http", g.host()).exits(0)
	sh.run("start", "fetch", "--id", "a", "--input", g.input()).exits(0)
	waiter := sh.start("start", "await", "--id", "b", "--wait")
	waiter.awaitLog("Waiting")
	server.await("the second activity", g.holding)

	server.signal(syscall.SIGTERM)
	server.awaitLog("shutting down")
	g.release()
	server.wait().prints("")

	_, sh = sh.serve(data, "--listen", server.address())
	sh.run("result", "a").prints(gateResult)
	if n := g.held.Load(); n != 1 {
		t.Errorf("the activity ran %d times: its outcome was not committed during the shutdown", n)
	}
	sh.run("signal", "b", "go", "--input", `"still here"`).exits(0)
	waiter.wait().prints(`"still here"`)
}

func TestSecondSignalEndsTheServerAtOnce(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	server, sh := newShell(t).serve(newData(t), "--grace", "1h")
	sh.run("deploy", guest, "--allow-http", g.host()).exits(0)
	sh.run("start", "fetch", "--input", g.input()).exits(0)
	server.await("the second activity", g.holding)
	server.signal(syscall.SIGINT)
	server.awaitLog("shutting down")
	server.signal(syscall.SIGINT)
	server.wait().exits(1)
}

func TestServeTakesSettingsFromFlagsAndThenVariables(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	server, sh := sh.with("REPRISE_TOKEN=sesame", "REPRISE_MAX_NAME_BYTES=4", "REPRISE_LOG_FORMAT=text", "REPRISE_LOG_LEVEL=error").
		serve(newData(t), "--log-format", "json", "--store", "sqlite:elsewhere.db")
	sh.run("list", "--json").prints("[]")
	sh.run("list", "--token", "wrong").exits(1, "token")
	sh.typing("v").run("secret", "set", "too-long").exits(1, "--max-name-bytes")
	_, err := os.Stat(filepath.Join(sh.dir, "elsewhere.db"))
	must(t, err)
	if o := sh.run("serve", "--help").shows("REPRISE_TOKEN"); strings.Contains(o.stdout, "sesame") {
		o.fatalf("the help shows the token")
	}
	sh.run("serve", "--listen", server.address()).exits(1, "--listen")

	server.signal(syscall.SIGTERM)
	if o := server.wait().exits(0); !json.Valid([]byte(o.stderr)) {
		o.fatalf("want only the address, as JSON")
	}
	sh.run("list").exits(1, server.address(), "reprise serve")
}

func TestServeRefusesBadSettings(t *testing.T) {
	t.Parallel()
	sh := newShell(t).with("REPRISE_LISTEN=127.0.0.1:0")
	if o := sh.run("serve", "--store", "oracle://me:hunter2@db").exits(2, `"oracle"`, "sqlite"); strings.Contains(o.stderr, "hunter2") {
		o.fatalf("the message shows the password")
	}
	sh.run("serve", "--broker", "kafka").exits(2, `"kafka"`, "memory")
	sh.run("serve", "--listen", "7420").exits(2, "HOST:PORT")
	sh.run("serve", "--log-level", "loud").exits(2, "--log-level")
	sh.run("serve", "--log-format", "xml").exits(2, "--log-format")
	sh.run("serve", "--max-commands", "-1").exits(2, "--max-commands")
	sh.run("serve", "--grace", "-1s").exits(2, "--grace")
	sh.with("REPRISE_LEASE=soon").run("serve").exits(2, "REPRISE_LEASE")
	if made, _ := os.ReadDir(sh.dir); len(made) > 0 {
		t.Errorf("a server that did not start made %s", made[0].Name())
	}
}
