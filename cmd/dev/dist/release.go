package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/reprise-engine/reprise/cmd/dev/harness"
)

const checksumsFile = "SHA256SUMS"

// release is a checkout at a version.
type release struct {
	checkout, version, commit string
	// time is the commit's, so that the same commit gives the same archives.
	time time.Time
	// buildEnv and buildFlags make a binary that depends on nothing of this machine.
	buildEnv, buildFlags []string
}

// A version is part of file names, and of the linker's flags.
var versionForm = regexp.MustCompile(`^\w[\w.+-]*$`)

func newRelease(ctx context.Context, checkout, version string) (*release, error) {
	r := &release{checkout: checkout, version: version, buildEnv: []string{"CGO_ENABLED=0"}, buildFlags: []string{"-trimpath"}}
	head, err := r.run(ctx, nil, "git", "log", "-1", "--format=%H %cI")
	if err != nil {
		return nil, err
	}
	commit, date, _ := strings.Cut(head, " ")
	if r.time, err = time.Parse(time.RFC3339, date); err != nil {
		return nil, err
	}
	if r.commit = commit; version == "" {
		r.version, err = r.run(ctx, nil, "git", "describe", "--tags", "--match", "v*", "--always", "--dirty")
	}
	if err == nil && !versionForm.MatchString(r.version) {
		err = fmt.Errorf("the version is %q: it may hold only letters, digits and . + - _", r.version)
	}
	return r, err
}

// run runs a program in the checkout, and returns what it printed.
func (r *release) run(ctx context.Context, env []string, program string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = r.checkout, append(os.Environ(), env...)
	out, err := harness.Output(cmd)
	return strings.TrimSpace(string(out)), err
}

// write makes an archive for each GOOS/GOARCH in the folder out.
func (r *release) write(ctx context.Context, out string, platforms []string) (err error) {
	scratch, err := os.MkdirTemp("", "reprise-dist-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	common, err := r.commonFiles(ctx, scratch)
	if err = errors.Join(err, os.MkdirAll(out, 0o777)); err != nil {
		return err
	}
	var checksums []byte
	for _, platform := range platforms {
		goos, goarch, found := strings.Cut(platform, "/")
		if !found {
			return fmt.Errorf("the platform is %q: give GOOS/GOARCH", platform)
		}
		contents, err := r.platformFiles(ctx, scratch, goos, goarch)
		if err != nil {
			return err
		}
		maps.Copy(contents, common)
		folder, extension, pack := fmt.Sprintf("reprise-%s-%s-%s", r.version, goos, goarch), ".tar.gz", packTar
		if goos == "windows" {
			extension, pack = ".zip", packZip
		}
		var archive bytes.Buffer
		if err := pack(&archive, folder, contents, r.time.UTC()); err != nil {
			return err
		}
		path := filepath.Join(out, folder+extension)
		if err := os.WriteFile(path, archive.Bytes(), 0o666); err != nil {
			return err
		}
		fmt.Println(path)
		checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(archive.Bytes()), folder+extension)
	}
	return os.WriteFile(filepath.Join(out, checksumsFile), checksums, 0o666)
}
