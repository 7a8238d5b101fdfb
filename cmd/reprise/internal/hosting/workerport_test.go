package hosting

import "testing"

func TestAWorkerIDOutlastsItsProcessAndIsNeverShared(t *testing.T) {
	data := t.TempDir()
	claim := func(data string) (id string, release func() error) {
		id, file, err := claimWorkerID(data)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = file.Close() })
		return id, file.Close
	}
	first, release := claim(data)
	if beside, _ := claim(data); beside == first {
		t.Error("two workers of one folder have one ID")
	}
	if elsewhere, _ := claim(t.TempDir()); elsewhere == first {
		t.Error("the workers of two folders have one ID")
	}
	if err := release(); err != nil {
		t.Fatal(err)
	}
	if next, _ := claim(data); next != first {
		t.Errorf("the next worker is %q, and does not replace %q", next, first)
	}
}
