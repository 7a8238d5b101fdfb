package hosting

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/reprise-engine/reprise/host"
	"github.com/reprise-engine/reprise/plugins/durable"
	"github.com/reprise-engine/reprise/wasm/textfile"
)

// KeyFile is SecretKeyFile, or its default.
func (s *Settings) KeyFile() string {
	return cmp.Or(s.SecretKeyFile, filepath.Join(s.Data, secretKeyFile))
}

// GiveSecretKeys leaves a missing key for the host to ask for, since a new one is wrong for a store that has one.
func (s *Settings) GiveSecretKeys(c *host.Config) (err error) {
	path := s.KeyFile()
	c.SecretKeys = func() [][]byte {
		keys, _ := readSecretKeys(path) // The host says that it lacks a key.
		return keys
	}
	if s.NoSecretKey {
		return nil
	}
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		c.NewSecretKey = func() ([]byte, error) { return loadSecretKey(path) }
		return nil
	}
	c.SecretKey, err = loadSecretKey(path)
	return err
}

// ExplainKey adds the ways out to host.ErrWrongKey and host.ErrEncrypted, and leaves any other error as it is.
func (s *Settings) ExplainKey(err error) error {
	encrypted := errors.Is(err, host.ErrEncrypted)
	if !encrypted && !errors.Is(err, host.ErrWrongKey) {
		return err
	}
	fault := "holds another"
	if _, err := os.Stat(s.KeyFile()); err != nil {
		fault = "is missing"
	}
	err = fmt.Errorf("%w: %s %s.\nPut the right key there, or name its file with --secret-key-file", err, s.KeyFile(), fault)
	if encrypted {
		return err
	}
	where := "--data " + s.Data
	if s.Store != "" {
		where += " --store URL" // The URL may hold a password.
	}
	return fmt.Errorf("%w.\nIf it is lost, delete the secrets with `reprise secret reset %s --yes`, and set them again", err, where)
}

// loadSecretKey returns the newest key at path, after making one if there is none.
func loadSecretKey(path string) ([]byte, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if err := createSecretKey(path); err != nil {
			return nil, fmt.Errorf("make the secret key %s: %w", path, err)
		}
	}
	keys, err := readSecretKeys(path)
	if err != nil {
		return nil, err
	}
	return keys[len(keys)-1], nil
}

// readSecretKeys returns at least one key, the newest last.
func readSecretKeys(path string) (keys [][]byte, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read the secret key: %w", err)
	}
	if len(text) == host.SecretKeyBytes {
		return [][]byte{text}, nil
	}
	text, err = textfile.Decode(text)
	for line := range strings.FieldsSeq(string(text)) {
		key, notHex := hex.DecodeString(line)
		if notHex != nil || len(key) != host.SecretKeyBytes {
			keys = nil
			break
		}
		keys = append(keys, key)
	}
	if err != nil || keys == nil {
		return nil, fmt.Errorf("%s is not a secret key: it must hold %d bytes, as they are or in hexadecimal, with one key on each line", path, host.SecretKeyBytes)
	}
	return keys, nil
}

// AddSecretKey puts a new key after those of the key file. A crash leaves the file as it was, or as it is to be.
func (s *Settings) AddSecretKey() error {
	keys, err := readSecretKeys(s.KeyFile())
	if err != nil {
		return err
	}
	path, err := filepath.EvalSymlinks(s.KeyFile())
	if err != nil {
		return err
	}
	old, err := os.Stat(path)
	if err != nil {
		return err
	}
	return writeSecretKeys(path, keys, func(draft, path string) error {
		// Hosts often run as another user than their operator, and must still be able to read the file.
		if err := errors.Join(os.Chmod(draft, old.Mode()), copyOwner(draft, old)); err != nil {
			return fmt.Errorf("keep the owner and the mode of %s: %w", path, err)
		}
		return os.Rename(draft, path)
	})
}

// createSecretKey links a finished file into place. A crash leaves no part of a
// key, and of hosts that start together the first wins, which a rename would not ensure.
func createSecretKey(path string) error {
	return writeSecretKeys(path, nil, func(draft, path string) error {
		if os.Link(draft, path) == nil {
			return nil
		}
		if _, err := os.Lstat(path); err == nil {
			return nil
		}
		// Some file systems have no links.
		return os.Rename(draft, path)
	})
}

// writeSecretKeys writes the keys and a new one to a draft, and has place put that at path.
func writeSecretKeys(path string, keys [][]byte, place func(draft, path string) error) error {
	key := make([]byte, host.SecretKeyBytes)
	_, _ = rand.Read(key) // It never fails.
	var text []byte
	for _, key := range append(keys, key) {
		text = fmt.Appendf(text, "%x\n", key)
	}
	dir := filepath.Dir(path)
	f, err := os.CreateTemp(dir, ".secret-key-") // with mode 0600
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(f.Name()) }()
	_, err = f.Write(text)
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	if err := place(f.Name(), path); err != nil {
		return err
	}
	return durable.SyncFolder(dir)
}
