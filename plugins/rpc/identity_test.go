package rpc_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/plugins/rpc"
	"github.com/reprise-engine/reprise/plugins/store"
)

func TestAnotherVersionSaysWhichSideToUpgrade(t *testing.T) {
	for version, want := range map[int]string{rpc.ProtocolVersion - 1: "upgrade the plugin", rpc.ProtocolVersion + 1: "upgrade reprise"} {
		p := self("version", "")
		p.Args = append(p.Args, strconv.Itoa(version))
		if _, err := rpc.LaunchStore(t.Context(), p); err == nil || !strings.HasSuffix(err.Error(), want) {
			t.Errorf("version %d: got %v, want %q", version, err, want)
		}
	}
}

func TestIsBrokerTellsTheKinds(t *testing.T) {
	for role, want := range map[string]bool{"memory": true, "sqlite": false} {
		if got, err := rpc.IsBroker(t.Context(), self(role, "")); got != want || err != nil {
			t.Errorf("%s: got %v, %v", role, got, err)
		}
	}
}

func TestChecksumIsCheckedAtEveryStart(t *testing.T) {
	p, log := logged(self("probe", ""))
	program, err := os.ReadFile(p.Path)
	must(t, err)
	p.Path = filepath.Join(t.TempDir(), "plugin.exe")
	install := func(content []byte) {
		must(t, os.WriteFile(p.Path+".new", content, 0o700))
		if _, err := os.Stat(p.Path); err == nil { // Windows renames a program that runs, but does not replace it
			must(t, os.Rename(p.Path, filepath.Join(t.TempDir(), "old")))
		}
		must(t, os.Rename(p.Path+".new", p.Path))
	}
	install(program)
	p.SHA256 = strings.Repeat("0", 64)
	if _, err := rpc.LaunchStore(t.Context(), p); err == nil || !strings.Contains(err.Error(), "SHA-256") {
		t.Fatalf("with the wrong checksum: got %v", err)
	}

	p.SHA256 = fmt.Sprintf("%X", sha256.Sum256(program))
	s := launch(t, p)
	install(append(program, 0))
	must(t, processOf(t, report(t, s).ID).Kill())
	log.await(t, "SHA-256")
	if err := s.Ping(t.Context()); !errors.Is(err, store.ErrUnavailable) {
		t.Errorf("with a changed executable: got %v", err)
	}
	install(program)
	log.await(t, "was restarted")
}
