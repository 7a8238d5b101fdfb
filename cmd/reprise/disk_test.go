//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

// disk is a file system that a test can fill.
type disk struct {
	t   *testing.T
	dir string
	// unmounted says why it is only a folder, which cannot be filled.
	unmounted string
}

func newDisk(t *testing.T) disk {
	// Not t.TempDir: its paths are too long for a socket, and closed to other users.
	dir, err := os.MkdirTemp("", "disk")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	if out, err := exec.Command("mount", "-t", "tmpfs", "-o", "size=600m,mode=1777", "tmpfs", dir).CombinedOutput(); err != nil {
		must(t, os.Chmod(dir, 0o755))
		return disk{t, dir, fmt.Sprintf("%v: %s", err, out)}
	}
	t.Cleanup(func() { must(t, exec.Command("umount", "--lazy", dir).Run()) })
	return disk{t: t, dir: dir}
}

// fill takes all the space that is free. It may be called again.
func (d disk) fill() {
	ballast, err := os.OpenFile(filepath.Join(d.dir, "ballast"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	must(d.t, err)
	for block := make([]byte, 1<<20); err == nil; {
		_, err = ballast.Write(block)
	}
	if must(d.t, ballast.Close()); !errors.Is(err, syscall.ENOSPC) {
		d.t.Fatal(err)
	}
}

func (d disk) free() { must(d.t, os.Remove(filepath.Join(d.dir, "ballast"))) }
