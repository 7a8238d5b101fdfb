package main

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"io"
	"maps"
	"path"
	"slices"
	"time"
)

func packTar(out io.Writer, folder string, contents files, at time.Time) error {
	compressed := gzip.NewWriter(out)
	archive := tar.NewWriter(compressed)
	for _, name := range slices.Sorted(maps.Keys(contents)) {
		f := contents[name]
		if err := archive.WriteHeader(&tar.Header{Name: path.Join(folder, name), Mode: int64(f.mode), Size: int64(len(f.data)), ModTime: at}); err != nil {
			return err
		}
		if _, err := archive.Write(f.data); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), compressed.Close())
}

func packZip(out io.Writer, folder string, contents files, at time.Time) error {
	archive := zip.NewWriter(out)
	for _, name := range slices.Sorted(maps.Keys(contents)) {
		header := &zip.FileHeader{Name: path.Join(folder, name), Method: zip.Deflate, Modified: at}
		header.SetMode(contents[name].mode)
		w, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := w.Write(contents[name].data); err != nil {
			return err
		}
	}
	return archive.Close()
}
