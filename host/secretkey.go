package host

import (
	"context"
	"errors"
	"time"

	"github.com/reprise-engine/reprise/host/internal/catalog"
	"github.com/reprise-engine/reprise/host/internal/rows"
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
	err := catalog.New(rows.Store{Store: s}, nil, nil, nil).ResetSecrets(ctx, func(namespace, name string) {
		deleted = append(deleted, SecretName{namespace, name})
	})
	return deleted, err
}

// Err is ErrWrongKey once the host has found that the store has another key, which ends Run. Until then it is nil.
func (h *Host) Err() error {
	select {
	case <-h.catalog.WrongKey():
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
		case <-h.catalog.WrongKey():
			return
		case <-again:
			unchecked = errors.Is(h.catalog.CheckKey(ctx), store.ErrUnavailable)
		}
	}
}

// keyedStore is healthy only while the host's key is its key.
type keyedStore struct {
	store.Store
	catalog *catalog.Catalog
}

func (s keyedStore) Ping(ctx context.Context) error {
	if err := s.Store.Ping(ctx); err != nil {
		return err
	}
	return s.catalog.CheckKey(ctx)
}
