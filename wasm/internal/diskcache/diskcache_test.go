package diskcache_test

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/wasm/internal/diskcache"
)

func TestPruneRemovesTheLeastRecentlyUsed(t *testing.T) {
	const entryBytes = 1 << 20
	hoursUnused := map[string]time.Duration{"e1": 9, "e2": 8, "e3": 7, "e4": 2, "other": 99, "draft-new": 0, "draft-old": 2}
	for _, c := range []struct {
		maxBytes int64
		inUseFor time.Duration
		want     string
	}{
		{5 * entryBytes, 0, "draft-new e1 e2 e3 e4 other"},
		{3*entryBytes + entryBytes/2, 0, "draft-new e1 e3 e4 other"},
		{1, 0, "draft-new e1 other"},
		{1, 3 * time.Hour, "draft-new e1 e4 other"},
	} {
		f := diskcache.Folder{Dir: t.TempDir(), MaxBytes: c.maxBytes, InUseFor: c.inUseFor, Entries: regexp.MustCompile(`^e\d$`), DraftPrefix: "draft-"}
		for name, hours := range hoursUnused {
			dir := filepath.Join(f.Dir, name)
			err := errors.Join(os.Mkdir(dir, 0o700), os.WriteFile(filepath.Join(dir, "data"), make([]byte, entryBytes), 0o600),
				os.Chtimes(dir, time.Time{}, time.Now().Add(-hours*time.Hour)))
			if err != nil {
				t.Fatal(err)
			}
		}
		diskcache.Touch(filepath.Join(f.Dir, "e1"))
		var atOnce sync.WaitGroup
		for range 4 {
			atOnce.Go(f.Prune)
		}
		atOnce.Wait()
		left, _ := filepath.Glob(filepath.Join(f.Dir, "*"))
		if got := strings.ReplaceAll(strings.Join(left, " "), f.Dir+string(filepath.Separator), ""); got != c.want {
			t.Errorf("%+v: left %s", c, got)
		}
	}
}
