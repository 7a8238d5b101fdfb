// Package watch waits for files to change.
//
// It looks at them again and again, and asks the system for no events. So it needs no
// special case for a file that is replaced, a folder that is new, or a container's mount.
package watch

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"sync"
	"time"
)

const (
	// quiet is how long files must stay as they are for a save to be over. It is also the shortest pause between looks.
	quiet = 25 * time.Millisecond
	// Many files are looked at less often, so that it takes a twentieth of a core, down to this.
	longestPause = 500 * time.Millisecond
	// clockLag allows for the coarser clock by which files are dated.
	clockLag = 15 * time.Millisecond
)

// Watcher is safe for concurrent use.
type Watcher struct {
	mu   sync.Mutex // guards the rest
	list func() []string
	// seen is how the files were at the time seenAt.
	seen   files
	seenAt time.Time
}

// New watches the files that list returns, whenever it is called. They need not exist.
func New(list func() []string) *Watcher {
	return &Watcher{list: list, seenAt: time.Now(), seen: look(list)}
}

// SetList replaces the list. A file that this adds counts as changed if it was written since Wait last returned.
func (w *Watcher) SetList(list func() []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	before, after := look(w.list), look(list)
	for path, info := range after {
		if before[path] == nil && info.ModTime().Before(w.seenAt.Add(-clockLag)) {
			w.seen[path] = info
		}
	}
	maps.DeleteFunc(w.seen, func(path string, _ fs.FileInfo) bool { return before[path] != nil && after[path] == nil })
	w.list = list
}

// Wait returns once the files differ from when it last returned nil, and have stopped changing, or when ctx ends.
func (w *Watcher) Wait(ctx context.Context) error {
	var last files
	for {
		began := time.Now()
		changed, settled := w.check(last)
		if settled {
			return nil
		}
		pause := quiet
		if last = changed; changed == nil {
			pause = min(max(quiet, 20*time.Since(began)), longestPause)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}

// check returns the files if they have changed. They have settled if they are the same as last.
func (w *Watcher) check(last files) (changed files, settled bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	at, now := time.Now(), look(w.list)
	if now.equal(w.seen) {
		return nil, false
	}
	if settled = last != nil && now.equal(last); settled {
		w.seen, w.seenAt = now, at
	}
	return now, settled
}

type files map[string]fs.FileInfo

func look(list func() []string) files {
	found := files{}
	for _, path := range list() {
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			found[path] = info
		}
	}
	return found
}

func (f files) equal(other files) bool {
	return maps.EqualFunc(f, other, func(a, b fs.FileInfo) bool {
		return a.Size() == b.Size() && a.ModTime().Equal(b.ModTime()) && a.Mode() == b.Mode() && os.SameFile(a, b)
	})
}
