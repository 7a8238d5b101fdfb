package scaffold

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// age makes a copy look as an earlier release wrote it: the file changed is different, and there is one more.
func age(t *testing.T, copyDir, changed string) {
	t.Helper()
	old := files{}
	must(t, old.add(".", os.DirFS(copyDir), "."))
	delete(old, checksumFile)
	old[changed], old["gone/gone.go"] = []byte("earlier"), []byte("package gone\n")
	must(t, os.RemoveAll(copyDir))
	must(t, old.withChecksums().create(copyDir))
}

// takeBackup removes the one backup from the project, and returns what it held.
func takeBackup(t *testing.T, root string) tree {
	t.Helper()
	backups, err := filepath.Glob(filepath.Join(root, "third_party", "_*"))
	if err != nil || len(backups) != 1 {
		t.Fatalf("the backups are %q, %v", backups, err)
	}
	held := readTree(t, backups[0])
	must(t, os.RemoveAll(backups[0]))
	return held
}

func TestUpdateGivesEachLanguageANewProjectsCopy(t *testing.T) {
	for lang, l := range languages {
		root := t.TempDir()
		must(t, Init(root, lang))
		want := readTree(t, root)
		age(t, filepath.Join(root, sdkDir), l.mark)
		// Git changes line ends, and tools leave their own folders.
		others := tree{sdkDir + "/build/node_modules/a.js": "a", sdkDir + "/target/b": "b", "src/mine": "c"}
		with(others, tree{sdkDir + "/LICENSE": strings.ReplaceAll(want[sdkDir+"/LICENSE"], "\n", "\r\n")}).writeTo(t, root)

		done, err := Update(filepath.Join(root, "src"))
		if err != nil || len(done) != 1 || !strings.Contains(done[0], "written: 1, removed: 1") {
			t.Errorf("%s: got %q, %v", lang, done, err)
		}
		if !maps.Equal(readTree(t, root), with(want, others)) || exists(filepath.Join(root, sdkDir, "gone")) {
			t.Errorf("%s: the project differs from a new one", lang)
		}
	}
}

func TestUpdateKeepsEditsAndSaysWhere(t *testing.T) {
	root := t.TempDir()
	must(t, Init(root, "go"))
	want := readTree(t, root)
	age(t, filepath.Join(root, sdkDir), "LICENSE")
	edits := tree{sdkDir + "/sdk/workflow/sleep.go": "edited", sdkDir + "/sdk/workflow/mine.go": "added", sdkDir + "/gone/gone.go": "edited"}
	edits.writeTo(t, root)
	must(t, os.Remove(filepath.Join(root, sdkDir, "go.mod")))

	done, err := Update(root)
	must(t, err)
	for name := range edits {
		if said := strings.Join(done, "\n"); !strings.Contains(said, name) || !strings.Contains(said, "_reprise-backup-") {
			t.Errorf("%s or the backup is not named in %q", name, said)
		}
	}
	if held := takeBackup(t, root); !maps.Equal(held, edits) || !maps.Equal(readTree(t, root), want) {
		t.Errorf("the backup holds %q, or the project differs from a new one", held)
	}
}

func TestUpdateOfACopyWithoutChecksumsKeepsAllThatDiffers(t *testing.T) {
	root := t.TempDir()
	must(t, Init(root, "c"))
	want := readTree(t, root)
	old := tree{sdkDir + "/reprise.h": "earlier, or edited"}
	old.writeTo(t, root)
	must(t, os.Remove(filepath.Join(root, sdkDir, checksumFile)))

	if done, err := Update(root); err != nil || !strings.Contains(strings.Join(done, "\n"), "too old to tell") {
		t.Errorf("got %q, %v", done, err)
	}
	if held := takeBackup(t, root); !maps.Equal(held, old) || !maps.Equal(readTree(t, root), want) {
		t.Errorf("the backup holds %q, or the project differs from a new one", held)
	}
}

func TestUpdateReachesTheVendoredCopy(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	withDependency(".", "1.26.0").writeTo(t, root)
	_, err := add(root)
	must(t, err)
	goIn(t, root, "mod", "vendor")
	const name = "vendor/" + sdkModule + "/sdk/workflow/sleep.go"
	tree{name: "edited"}.writeTo(t, root)

	_, err = Update(root)
	must(t, err)
	goIn(t, root, "vet", "./...")
	if held := takeBackup(t, root); !maps.Equal(held, tree{name: "edited"}) {
		t.Errorf("the backup holds %q", held)
	}
}

func TestUpdateRefusesWhatIsNoCopy(t *testing.T) {
	for want, files := range map[string]tree{
		"there is no third_party/reprise": {"main.go": userMain},
		"a Git checkout":                  {sdkDir + "/go.mod": "mine", sdkDir + "/.git": "mine"},
		"not the SDK of any language":     {sdkDir + "/notes.txt": "mine"},
	} {
		root := t.TempDir()
		files.writeTo(t, root)
		if _, err := Update(root); err == nil || !strings.Contains(err.Error(), want) || !maps.Equal(readTree(t, root), files) {
			t.Errorf("got %v, want %q and no change", err, want)
		}
	}
}
