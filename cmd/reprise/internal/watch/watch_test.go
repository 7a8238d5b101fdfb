package watch

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// writeOld gives every file the same size and date.
func writeOld(t *testing.T, path string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte("old"), 0o600))
	must(t, os.Chtimes(path, time.Time{}, time.Unix(1e9, 0)))
}

func matching(pattern string) func() []string {
	return func() []string {
		paths, _ := filepath.Glob(pattern)
		return paths
	}
}

func (w *Watcher) differs() bool {
	changed, _ := w.check(nil)
	return changed != nil
}

func TestEachKindOfSaveIsSeenOnce(t *testing.T) {
	for name, save := range map[string]func(t *testing.T){
		"in place": func(t *testing.T) { must(t, os.WriteFile("a/main.go", []byte("new"), 0o600)) },
		"by a rename that keeps the size and date": func(t *testing.T) {
			writeOld(t, "draft")
			must(t, os.Rename("draft", "a/main.go"))
		},
		"in a new folder":  func(t *testing.T) { writeOld(t, "b/main.go") },
		"of the last file": func(t *testing.T) { must(t, os.Remove("a/main.go")) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			writeOld(t, "a/main.go")
			w := New(matching("*/*.go"))
			writeOld(t, "a/notes.txt")
			if w.differs() {
				t.Fatal("a file that is not listed counts")
			}
			save(t)
			if !w.differs() {
				t.Fatal("it is not seen")
			}
			must(t, w.Wait(t.Context()))
			if w.differs() {
				t.Error("it is seen again")
			}
		})
	}
}

func TestWaitOutlastsABurst(t *testing.T) {
	t.Chdir(t.TempDir())
	saves := 0
	w := New(func() []string {
		if saves < 5 {
			saves++
			must(t, os.WriteFile("main.go", make([]byte, saves), 0o600))
		}
		return []string{"main.go"}
	})
	must(t, w.Wait(t.Context()))
	if saves != 5 {
		t.Errorf("it returned after %d saves of 5", saves)
	}
}

func TestANewListCountsOnlyWhatTheBuildMayHaveMissed(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, path := range []string{"a/main.go", "b/main.go", "c/main.go"} {
		writeOld(t, path)
	}
	w := New(matching("a/*"))
	must(t, os.WriteFile("c/main.go", []byte("saved during the build"), 0o600))
	w.SetList(matching("b/*"))
	if w.differs() {
		t.Fatal("an old file that joins, or one that leaves, counts")
	}
	w.SetList(matching("[bc]/*"))
	if !w.differs() {
		t.Error("the save is lost")
	}
}
