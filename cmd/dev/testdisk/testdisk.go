// Package testdisk gives tests a file system that they can fill.
package testdisk

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

// Disk is a small file system in memory, or only a folder where none can be mounted.
type Disk struct {
	// Dir is open to every user.
	Dir string
	// Unmounted says why the disk is only a folder, which must not be filled.
	Unmounted string

	t testing.TB
}

// New returns a disk that is removed after the test.
func New(t testing.TB) Disk {
	// Not t.TempDir: its paths are too long for a socket, and closed to other users.
	dir, err := os.MkdirTemp("", "disk")
	d := Disk{Dir: dir, t: t}
	d.must(err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	out, err := exec.Command("mount", "-t", "tmpfs", "-o", "size=600m,mode=1777", "tmpfs", dir).CombinedOutput()
	if err != nil {
		d.must(os.Chmod(dir, 0o755))
		d.Unmounted = fmt.Sprintf("it needs Linux, and the right to mount: %v: %s", err, out)
		return d
	}
	t.Cleanup(func() { d.must(exec.Command("umount", "--lazy", dir).Run()) })
	return d
}

// Fill takes all the space that is free, but for spareBytes. It may be called again.
func (d Disk) Fill(spareBytes int64) {
	if d.Unmounted != "" {
		d.t.Skip(d.Unmounted)
	}
	ballast, err := os.OpenFile(d.ballast(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	d.must(err)
	defer func() { d.must(ballast.Close()) }()
	for block := make([]byte, 1<<20); err == nil; {
		_, err = ballast.Write(block)
	}
	if !errors.Is(err, syscall.ENOSPC) {
		d.t.Fatal(err)
	}
	info, err := ballast.Stat()
	d.must(err)
	if info.Size() <= spareBytes {
		d.t.Fatal("the disk is full by itself, so Free could make no room")
	}
	d.must(ballast.Truncate(info.Size() - spareBytes))
}

// Free gives back what Fill took.
func (d Disk) Free() { d.must(os.Remove(d.ballast())) }

func (d Disk) ballast() string { return filepath.Join(d.Dir, "ballast") }

func (d Disk) must(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}
