package hosting

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/reprise-engine/reprise/host"
	"github.com/reprise-engine/reprise/plugins/durable"
)

func (s *Settings) keyFile() string {
	return cmp.Or(s.SecretKeyFile, filepath.Join(s.Data, secretKeyFile))
}

// giveSecretKey leaves a missing key for the host to ask for, since a new one is wrong for a store that has one.
func (s *Settings) giveSecretKey(c *host.Config) (err error) {
	if s.NoSecretKey {
		return nil
	}
	if _, err := os.Stat(s.keyFile()); errors.Is(err, fs.ErrNotExist) {
		c.NewSecretKey = func() ([]byte, error) { return loadSecretKey(s.keyFile()) }
		return nil
	}
	c.SecretKey, err = loadSecretKey(s.keyFile())
	return err
}

// explainKey adds the ways out to host.ErrWrongKey, and leaves any other error as it is.
func (s *Settings) explainKey(err error) error {
	if !errors.Is(err, host.ErrWrongKey) {
		return err
	}
	fault := "holds another"
	if _, err := os.Stat(s.keyFile()); err != nil {
		fault = "is missing"
	}
	where := "--data " + s.Data
	if s.Store != "" {
		where += " --store URL" // The URL may hold a password.
	}
	return fmt.Errorf("%w: %s %s.\nPut the right key there, or name its file with --secret-key-file.\n"+
		"If it is lost, delete the secrets with `reprise secret reset %s --yes`, and set them again",
		err, s.keyFile(), fault, where)
}

// loadSecretKey reads the key at path, after making one if there is none.
func loadSecretKey(path string) ([]byte, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err := createSecretKey(path); err != nil {
			return nil, fmt.Errorf("make the secret key %s: %w", path, err)
		}
		text, err = os.ReadFile(path)
	}
	if err != nil {
		return nil, fmt.Errorf("read the secret key: %w", err)
	}
	if len(text) == host.SecretKeyBytes {
		return text, nil
	}
	key, err := hex.DecodeString(string(bytes.TrimSpace(text)))
	if err != nil || len(key) != host.SecretKeyBytes {
		return nil, fmt.Errorf("%s is not a secret key: it must hold %d bytes, as they are or in hexadecimal", path, host.SecretKeyBytes)
	}
	return key, nil
}

// createSecretKey links a finished file into place. A crash leaves no part of a
// key, and of hosts that start together the first wins, which a rename would not ensure.
func createSecretKey(path string) error {
	key := make([]byte, host.SecretKeyBytes)
	_, _ = rand.Read(key) // It never fails.
	dir := filepath.Dir(path)
	f, err := os.CreateTemp(dir, ".secret-key-") // with mode 0600
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(f.Name()) }()
	_, err = fmt.Fprintf(f, "%x\n", key)
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	if err := os.Link(f.Name(), path); err != nil {
		if _, err := os.Lstat(path); err == nil {
			return durable.SyncFolder(dir) // The winner may not have yet.
		}
		// Some file systems have no links.
		if err := os.Rename(f.Name(), path); err != nil {
			return err
		}
	}
	return durable.SyncFolder(dir)
}
