package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestZipHoldsTheFilesInOneFolder(t *testing.T) {
	contents := files{"reprise.exe": {[]byte("program"), 0o755}, "docs/a.md": {[]byte("page"), 0o644}}
	var packed bytes.Buffer
	must(t, packZip(&packed, "release", contents, time.Now()))
	archive, err := zip.NewReader(bytes.NewReader(packed.Bytes()), int64(packed.Len()))
	must(t, err)
	for name, want := range contents {
		got, err := fs.ReadFile(archive, "release/"+name)
		if must(t, err); !bytes.Equal(got, want.data) {
			t.Errorf("%s holds %q", name, got)
		}
	}
}
