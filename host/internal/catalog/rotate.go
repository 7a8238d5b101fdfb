package catalog

import (
	"context"
	"fmt"

	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

// Key returns the store's secret key. With claim, a store that has none in use gets the host's.
func (c *Catalog) Key(ctx context.Context, claim bool) ([]byte, error) {
	key, err := c.checkedKey(ctx, claim)
	if err == nil {
		c.keyring.all.Add(key)
	}
	return key, err
}

// KeyChange is the write, in the default namespace, that makes a key the store's.
func KeyChange(key []byte) store.RecordWrite { return rows.Put(keyCheck, store.Any, checkOf(key)) }

// ResealSecrets seals with the store's key those of a namespace's secrets that an earlier key has sealed.
func (c *Catalog) ResealSecrets(ctx context.Context, namespace string) error {
	return c.store.EachWholeRecord(ctx, store.RecordQuery{Namespace: namespace, Kind: rows.KindSecret}, func(secret store.Record) error {
		key, err := c.checkedKey(ctx, false)
		if err != nil {
			return err
		}
		if _, err := unseal(key, namespace, secret); err == nil {
			return nil
		}
		value, opened := c.unsealWithAnyKey(namespace, secret)
		if !opened {
			return fmt.Errorf("none of this host's keys opens the secret %q of the namespace %s: set it again, or delete it", secret.Key, namespace)
		}
		// A conflict means that the secret has just been set, with the store's key.
		return c.writeSecret(ctx, key, namespace, secret.Key, secret.Version, value)
	})
}

func (c *Catalog) unsealWithAnyKey(namespace string, secret store.Record) (value []byte, opened bool) {
	key := c.keyring.all.Find(func(key []byte) bool {
		_, err := unseal(key, namespace, secret)
		return err == nil
	})
	value, err := unseal(key, namespace, secret)
	return value, err == nil
}
