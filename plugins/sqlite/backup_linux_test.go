package sqlite

import (
	"encoding/binary"
	"path/filepath"
	"syscall"
	"testing"
)

// No test can cut the power, and nothing reports a sync. But a folder is opened only to sync it.
func TestBackupSyncsItsFolderAfterTheRename(t *testing.T) {
	url, dir := "sqlite:"+filepath.Join(t.TempDir(), "reprise.db"), t.TempDir()
	s, err := Open(t.Context(), url)
	must(t, err)
	must(t, s.Close())
	watch, err := syscall.InotifyInit1(syscall.IN_NONBLOCK | syscall.IN_CLOEXEC)
	must(t, err)
	defer func() { _ = syscall.Close(watch) }()
	_, err = syscall.InotifyAddWatch(watch, dir, syscall.IN_MOVED_TO|syscall.IN_OPEN)
	must(t, err)

	must(t, Backup(t.Context(), url, filepath.Join(dir, "saved.db")))

	events := make([]byte, 64<<10)
	n, err := syscall.Read(watch, events)
	must(t, err)
	var last uint32
	for at := 0; at < n; at += syscall.SizeofInotifyEvent + int(binary.NativeEndian.Uint32(events[at+12:])) {
		last = binary.NativeEndian.Uint32(events[at+4:])
	}
	if last != syscall.IN_OPEN|syscall.IN_ISDIR {
		t.Errorf("the last event in the folder is %#x, and not its opening", last)
	}
}
