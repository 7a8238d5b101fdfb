//go:build unix

package hosting

import (
	"errors"
	"os"
	"syscall"
	"testing"
)

func TestAddingAKeyKeepsWhoMayReadTheFile(t *testing.T) {
	s := Settings{Data: t.TempDir()}
	err := errors.Join(createSecretKey(s.KeyFile()), os.Chmod(s.KeyFile(), 0o640))
	owner := os.Getuid()
	if owner == 0 {
		owner = 1234
		err = errors.Join(err, os.Chown(s.KeyFile(), owner, -1))
	}
	if err = errors.Join(err, s.AddSecretKey()); err != nil {
		t.Fatal(err)
	}
	info, err := os.Stat(s.KeyFile())
	if err != nil {
		t.Fatal(err)
	}
	if got := int(info.Sys().(*syscall.Stat_t).Uid); info.Mode() != 0o640 || got != owner {
		t.Errorf("the file has the mode %v and the owner %d, want -rw-r----- and %d", info.Mode(), got, owner)
	}
}
