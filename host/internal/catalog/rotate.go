package catalog

import (
	"bytes"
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

// MayUseOtherKey reports whether the store has, or could yet be given, another key of the ring than this one.
// Until it has a key in use, a running host would give it the one that it was started with.
func (c *Catalog) MayUseOtherKey(ctx context.Context, key []byte) (bool, error) {
	current, err := c.Key(ctx, false)
	if err != nil || !bytes.Equal(current, key) {
		return true, err
	}
	check, err := c.store.Record(ctx, DefaultNamespace, keyCheck)
	if bytes.Equal(check.Data, checkOf(key)) {
		return false, nil
	}
	return c.keyring.all.Find(func(other []byte) bool { return !bytes.Equal(other, key) }) != nil, rows.UnlessDamaged(err)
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

// keyOf returns the key in the ring that opens a secret, or nil.
func (c *Catalog) keyOf(namespace string, secret store.Record) []byte {
	return c.keyring.all.Find(func(key []byte) bool {
		_, err := unseal(key, namespace, secret)
		return err == nil
	})
}

func (c *Catalog) unsealWithAnyKey(namespace string, secret store.Record) (value []byte, opened bool) {
	value, err := unseal(c.keyOf(namespace, secret), namespace, secret)
	return value, err == nil
}
