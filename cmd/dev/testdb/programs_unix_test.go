//go:build unix

package testdb

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/testtools"
)

func TestAServerThatIsHalfInstalledSkipsTheTest(t *testing.T) {
	testtools.Long(t, "database servers")
	bin := t.TempDir()
	must(t, os.WriteFile(filepath.Join(bin, "redis-server"), []byte("#!/bin/sh\nexit 127\n"), 0o700))
	t.Setenv("PATH", bin)
	skipped := &skipRecorder{TB: t}
	done := make(chan struct{})
	go func() {
		defer close(done)
		Start(skipped, Redis)
	}()
	<-done
	if !strings.Contains(skipped.reason, "redis does not start") {
		t.Errorf("it skipped with %q", skipped.reason)
	}
}

type skipRecorder struct {
	testing.TB
	reason string
}

func (r *skipRecorder) Skip(args ...any) {
	r.reason = fmt.Sprint(args...)
	runtime.Goexit()
}
