package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/reprise-engine/reprise/plugins/durable"
)

// replaceFile has write fill a file, or standard output for "-". After an error the file is as it was.
func replaceFile(path string, write func(io.Writer) error) error {
	if path == "-" {
		return write(os.Stdout)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	draft, mode := path+"."+rand.Text()[:8]+".tmp", os.FileMode(0o666)
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		// A device or a pipe must stay what it is.
		draft = path
	} else if err == nil {
		mode = info.Mode().Perm()
	}
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE, mode)
	if err != nil {
		return fmt.Errorf("write %s: %w", path, errors.Unwrap(err))
	}
	if draft == path {
		return errors.Join(write(file), file.Close())
	}
	if err = errors.Join(write(file), file.Sync(), file.Close()); err == nil {
		err = durable.Rename(draft, path)
	}
	if err != nil {
		_ = os.Remove(draft)
	}
	return err
}

// progress counts runs, and says how far it is about once a second.
type progress struct {
	done int
	told time.Time
}

func (p *progress) step(verb string) {
	if p.done++; p.done == 1 {
		p.told = time.Now()
	} else if time.Since(p.told) >= time.Second {
		note("%s %d runs so far", verb, p.done)
		p.told = time.Now()
	}
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
