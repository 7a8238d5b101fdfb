package host

import (
	"context"
	"errors"
	"time"

	"github.com/reprise-engine/reprise/host/envelope"
	"github.com/reprise-engine/reprise/host/internal/catalog"
	"github.com/reprise-engine/reprise/plugins/store"
)

// ErrWrongKey is what New and Err return if the store's secrets are sealed with another key.
var ErrWrongKey = catalog.ErrWrongKey

// SecretName says which secret is meant.
type SecretName struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// ResetSecrets deletes the secrets of every namespace, after which the store takes any key.
// It needs none itself. It returns those that it has deleted, after an error too.
func ResetSecrets(ctx context.Context, s store.Store) ([]SecretName, error) {
	deleted := []SecretName{}
	stored := (&Config{Store: s}).newStorage(true)
	if err := stored.checkRowKey(ctx); errors.Is(err, ErrEncrypted) {
		return deleted, errors.New("the store is encrypted, so without its key nothing in it can be read, and a new key cannot take that one's place")
	}
	err := stored.catalog.ResetSecrets(ctx, func(namespace, name string) {
		deleted = append(deleted, SecretName{namespace, name})
	})
	return deleted, err
}

// Err is ErrWrongKey once the host has found that the store has another key, which ends Run. Until then it is nil.
// If the store was down at the start, it may also be an error that New would have returned.
func (h *Host) Err() error {
	if err := h.failure.Load(); err != nil {
		return *err
	}
	select {
	case <-h.storage.catalog.WrongKey():
		return ErrWrongKey
	default:
		return nil
	}
}

// awaitWrongKey returns once the key is found wrong, or ctx ends. It makes up for a check that New could not make.
func (h *Host) awaitWrongKey(ctx context.Context) {
	for unchecked := h.keyUnchecked; ; {
		var again <-chan time.Time
		if unchecked {
			again = time.After(time.Second)
		}
		select {
		case <-ctx.Done():
			return
		case <-h.storage.catalog.WrongKey():
			return
		case <-again:
			err := h.storage.checkKeys(ctx, h.encrypt)
			if errors.Is(err, ErrEncrypted) || errors.Is(err, envelope.ErrNotUpgraded) {
				h.failure.Store(&err)
				return
			}
			unchecked = err != nil
		}
	}
}

// keyedStore is healthy only while the host's key is its key.
type keyedStore struct {
	store.Store
	storage storage
}

func (s keyedStore) Ping(ctx context.Context) error {
	if err := s.Store.Ping(ctx); err != nil {
		return err
	}
	// A host that has missed a rotation only waits, since it may yet be given the new key.
	if err := s.storage.envelope.CheckKey(ctx); err != nil {
		return err
	}
	return s.storage.catalog.CheckKey(ctx)
}
