//go:build unix

package main

import (
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/testdb"
)

// answer gets a path from a server.
func (p *process) answer(path string) (status int, retryAfter, body string) {
	p.t.Helper()
	resp, err := http.Get("http://" + p.address() + path)
	must(p.t, err)
	defer func() { _ = resp.Body.Close() }()
	text, err := io.ReadAll(resp.Body)
	must(p.t, err)
	return resp.StatusCode, resp.Header.Get("Retry-After"), string(text)
}

// awaitOutage waits until the server's health gives the reason, and requires a request to be put off. It returns all that was said.
func (p *process) awaitOutage(reason string) (said string) {
	p.t.Helper()
	p.await("its health says "+reason, func() bool {
		status, _, body := p.answer("/api/health")
		said += body
		return status == http.StatusServiceUnavailable && strings.Contains(body, reason)
	})
	status, retryAfter, body := p.answer("/api/workflows")
	if status != http.StatusServiceUnavailable || retryAfter == "" {
		p.t.Fatalf("got status %d with Retry-After %q: %s", status, retryAfter, body)
	}
	return said + body
}

func (p *process) awaitHealth() {
	p.t.Helper()
	p.await("it is healthy", func() bool {
		status, _, body := p.answer("/api/health")
		return status == http.StatusOK && strings.Contains(body, `"broker":"ok"`)
	})
}

// signalStore signals the latest process of testdata/plugin.
func (p *process) signalStore(signal syscall.Signal) {
	p.t.Helper()
	opened := regexp.MustCompile(`msg=opened plugin=store pid=(\d+)`).FindAllStringSubmatch(p.stderr.String(), -1)
	pid, err := strconv.Atoi(opened[len(opened)-1][1])
	must(p.t, err)
	must(p.t, syscall.Kill(pid, signal))
}

func TestHostOutlastsItsStorePlugin(t *testing.T) {
	t.Parallel()
	sh := newShell(t).install("store-file")
	sh.write("a.db.down", "not yet")
	server, sh := sh.serve(newData(t), "--plugin-dir", "plugins", "--store", "file:a.db")
	server.awaitLog("waiting for the store")
	server.awaitOutage("not yet")
	must(t, os.Remove(filepath.Join(sh.dir, "a.db.down")))
	server.awaitHealth()
	sh.run("deploy", guest).exits(0)
	sh.run("start", "await", "--id", "a").exits(0)

	sh.write("a.db.down", "gone fishing")
	server.signalStore(syscall.SIGKILL)
	server.awaitOutage("gone fishing")
	must(t, os.Remove(filepath.Join(sh.dir, "a.db.down")))
	server.awaitHealth()

	server.signalStore(syscall.SIGSTOP)
	server.awaitLog("the plugin hangs")
	server.awaitHealth()
	sh.run("signal", "a", "go", "--input", `"back"`).exits(0)
	sh.run("result", "a").prints(`"back"`)
}

func TestHostOutlastsItsDatabase(t *testing.T) {
	t.Parallel()
	db := testdb.Start(t, testdb.Postgres)
	address := db.NewDatabase(t)
	parsed, err := url.Parse(address)
	must(t, err)
	password, _ := parsed.User.Password()

	db.Kill()
	server, sh := newShell(t).with("REPRISE_STORE="+address).serve(newData(t), "--log-level", "debug")
	server.awaitLog("waiting for the store")
	server.awaitLog("waiting for the broker") // which is sql by default
	said := server.awaitOutage("refused")
	db.Restart()
	server.awaitHealth()
	sh.run("deploy", guest).exits(0)
	sh.run("start", "await", "--id", "a").exits(0)

	db.Kill()
	said += server.awaitOutage("unavailable")
	db.Restart()
	server.awaitHealth()
	sh.run("signal", "a", "go", "--input", `"back"`).exits(0)
	sh.run("result", "a").prints(`"back"`)

	said += server.stderr.String() + sh.run("serve", "--help").stdout
	for _, text := range []string{password, parsed.User.String(), "will be restarted", "as an argument"} {
		if strings.Contains(said, text) {
			t.Errorf("%q is in:\n%s", text, said)
		}
	}
}

func TestPasswordInArgumentsDrawsOneWarningAndIsNotRepeated(t *testing.T) {
	t.Parallel()
	sh := newShell(t).with("REPRISE_LISTEN=127.0.0.1:0")
	const address = "oracle://me:hunter2@db"
	sh.write("url", address+"\r\n")
	for want, outcomes := range [][]outcome{
		{sh.run("serve", "--store", "@url").exits(2, `"oracle"`), sh.run("serve", address), sh.run("store", "copy", "a", "b", address)},
		{sh.run("serve", "--store="+address, "--broker", address), sh.run("store", "copy", address, address+"2")},
	} {
		for _, o := range outcomes {
			if o.exits(2); strings.Count(o.stderr, "as an argument") != want || strings.Contains(o.stderr, "hunter2") {
				o.fatalf("want %d warnings, and no password", want)
			}
		}
	}
	sh.write("url", "\n")
	sh.run("serve", "--store", "@url").exits(2, "one line")
	sh.run("serve", "--store", "@missing").exits(1, "missing")
}

func TestLargeModuleAndHistoryPassThroughThePlugin(t *testing.T) {
	t.Parallel()
	const grpcDefault = 4 << 20
	if info, err := os.Stat(guest); err != nil || info.Size() <= grpcDefault {
		t.Fatalf("the guest is too small to show anything: %v, %v", info, err)
	}
	data, payload := newData(t), `"`+strings.Repeat("x", 3<<20)+`"`
	server, sh := newShell(t).serve(data)
	sh.run("deploy", guest).exits(0)
	sh.typing(payload).run("start", "echo", "--id", "a", "--input", "-", "--wait").exits(0)
	server.destroy()

	// This host has neither in memory.
	_, sh = sh.serve(data)
	if o := sh.run("history", "a", "--json").exits(0); strings.Count(o.stdout, payload) < 2 {
		t.Errorf("the history has %d bytes, and lacks the input or the result", len(o.stdout))
	}
	sh.run("start", "echo", "--input", "1", "--wait").prints("1")
}
