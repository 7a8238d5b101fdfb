package hosting

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/reprise-engine/reprise/host"
	"github.com/reprise-engine/reprise/plugins/store"
)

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
			return nil
		}
		// Some file systems have no links.
		if err := os.Rename(f.Name(), path); err != nil {
			return err
		}
	}
	if folder, err := os.Open(dir); err == nil {
		_ = folder.Sync() // Windows cannot sync a folder.
		_ = folder.Close()
	}
	return nil
}

// hasSecrets looks only at the default namespace, and is false for a store that is down.
func hasSecrets(ctx context.Context, s store.Store) bool {
	secrets, _ := s.Records(ctx, store.RecordQuery{Namespace: "default", Kind: "secret", OmitData: true, Limit: 1})
	return len(secrets) > 0
}
