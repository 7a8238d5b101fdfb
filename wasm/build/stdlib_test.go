package build

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/sandbox"
)

func TestStandardLibrary(t *testing.T) { testStandardLibrary(t, Options{}) }

func TestStandardLibraryOnAnotherToolchain(t *testing.T) {
	testStandardLibrary(t, Options{Toolchain: otherToolchain(t)})
}

func testStandardLibrary(t *testing.T, o Options) {
	const noSockets = `: the sandbox has no sockets, so this needs a native activity",`
	const noFiles = `: no such file or directory (the sandbox has no files, so this needs a native activity)",`
	const want = `["2030-01-01T13:00:00+01:00 CET","2030-07-01T14:00:00+02:00 CEST",` +
		`"unknown time zone Europe/Bärlin",` +
		`"listen tcp 127.0.0.1:80` + noSockets + `"dial udp 127.0.0.1:8125` + noSockets +
		`"dial tcp: lookup db.test` + noSockets + `"lookup mail.test` + noSockets +
		`"open /etc/app.conf` + noFiles + `"open out` + noFiles + `"true true"]`
	wasm, err := Module(t.Context(), "testdata/stdlib", o)
	if err != nil {
		t.Fatal(err)
	}
	rt, err := sandbox.New(t.Context(), sandbox.Config{})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = rt.Close(t.Context()) }()
	module, err := rt.Load(t.Context(), wasm)
	if err != nil {
		t.Fatal(err)
	}
	for _, kind := range []abi.Kind{abi.KindStart, abi.KindActivity} {
		instance, err := module.NewInstance(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		h := attemptHost{&tracer{now: 1, random: rand.NewChaCha8([32]byte{})}}
		_, err = instance.Handle(t.Context(), abi.Event{Kind: kind, Name: "try", Body: []byte("[]")}, h)
		instance.Close()
		if err != nil || h.result != want {
			t.Errorf("for an event of kind %d, got %s, %v", kind, h.result, err)
		}
	}

	small, err := Module(t.Context(), "testdata/trace", o)
	if err != nil || bytes.Contains(small, []byte("Europe/Berlin")) {
		t.Errorf("a module that loads no zone has their data, or does not build: %v", err)
	}
	if bytes.Contains(small, []byte("guest.sendHTTP")) {
		t.Error("a module that makes no request has the code for one")
	}
}

// attemptHost also answers what an activity asks as it begins.
type attemptHost struct{ *tracer }

func (h attemptHost) Call(fn abi.Func, head, body []byte) ([]byte, error) {
	if fn == abi.FuncInfo {
		return []byte("{}"), nil
	}
	return h.tracer.Call(fn, head, body)
}
