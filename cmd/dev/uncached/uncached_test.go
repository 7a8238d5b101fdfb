package uncached

import (
	"os/exec"
	"strings"
	"testing"
)

func TestOnlyAnImporterIsRunAgain(t *testing.T) {
	for dir, wantCached := range map[string]bool{"./testdata/plain": true, "./testdata/importer": false} {
		var out []byte
		for range 2 {
			cmd := exec.Command("go", "test", dir)
			cmd.Env = append(cmd.Environ(), "GOFLAGS=")
			var err error
			if out, err = cmd.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
		}
		if strings.Contains(string(out), "(cached)") != wantCached {
			t.Errorf("the second run printed %s", out)
		}
	}
}
