package catalog

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"sync"

	"github.com/reprise-engine/reprise/host/internal/keys"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

// keyCheck tells which key seals the store's secrets. The first secret writes it, so
// hosts that use none need not agree on a key.
var keyCheck = store.RecordKey{Kind: rows.KindSecretKey, Key: "check"}

// ErrWrongKey is the refusal of a host whose key did not seal the store's secrets.
var ErrWrongKey = keys.ErrWrong

// keyring is a host's secret key, and what is known of it.
type keyring struct {
	// wrong is closed once the key is found not to be the store's.
	wrong     chan struct{}
	markWrong func()
	// all has key, and those from before or after a rotation.
	all *keys.Ring

	mu  sync.Mutex // guards the rest
	key []byte
	// newKey is for a host that has no key yet.
	newKey func() ([]byte, error)
	// foundNoSecrets spares later checks a look at every namespace.
	foundNoSecrets bool
}

func newKeyring(key []byte) *keyring {
	k := &keyring{key: key, wrong: make(chan struct{}), all: keys.NewRing(nil)}
	k.all.Add(key)
	k.markWrong = sync.OnceFunc(func() { close(k.wrong) })
	return k
}

func (k *keyring) state() (key []byte, canMake, foundNoSecrets bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.key, k.newKey != nil, k.foundNoSecrets
}

// keyForNewStore returns the key, made if need be, once the store has shown that it has no secrets.
func (k *keyring) keyForNewStore() (_ []byte, err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.foundNoSecrets = true
	if len(k.key) == 0 {
		k.key, err = k.newKey()
		k.all.Add(k.key)
	}
	return k.key, err
}

// MakeKeyWith has a catalog without a key call newKey, but only if the store has none in use.
func (c *Catalog) MakeKeyWith(newKey func() ([]byte, error)) {
	c.keyring.mu.Lock()
	defer c.keyring.mu.Unlock()
	c.keyring.newKey = newKey
}

// UseKeys gives the catalog the ring in which to look for any other key than its own. Call it before all else.
func (c *Catalog) UseKeys(ring *keys.Ring) {
	ring.Add(c.keyring.key)
	c.keyring.all = ring
}

// WrongKey is closed once any call has found ErrWrongKey.
func (c *Catalog) WrongKey() <-chan struct{} { return c.keyring.wrong }

// CheckKey returns ErrWrongKey if the store has another key in use. A catalog that is to have no key passes.
func (c *Catalog) CheckKey(ctx context.Context) error {
	_, err := c.checkedKey(ctx, false)
	if errors.Is(err, errNoKey) {
		return nil
	}
	return err
}

var errNoKey error = problem.New(problem.SecretUnreadable, "this host has no key for secrets")

// checkedKey returns the host's key, unless the store has another. With claim, a store that has none gets it.
func (c *Catalog) checkedKey(ctx context.Context, claim bool) ([]byte, error) {
	for {
		key, canMake, foundNoSecrets := c.keyring.state()
		if len(key) == 0 && !canMake {
			return nil, errNoKey
		}
		check, err := c.store.Record(ctx, DefaultNamespace, keyCheck)
		if rows.UnlessDamaged(err) != nil {
			return nil, err
		}
		matches := func(key []byte) bool { return hmac.Equal(check.Data, checkOf(key)) }
		if matches(key) {
			return key, nil
		}
		inUse, fits := check.Version != store.Absent && err == nil, false
		if inUse {
			if rotated := c.keyring.all.Find(matches); rotated != nil {
				return rotated, nil
			}
		}
		if !inUse && (claim || !foundNoSecrets) {
			// A store may have secrets and no check. Its key is then one that opens any of them.
			var opening []byte
			if inUse, opening, err = c.trySecrets(ctx, key); err != nil {
				return nil, err
			} else if fits = opening != nil; fits {
				key = opening
			}
		}
		if inUse && !fits {
			if made, _, _ := c.keyring.state(); len(made) != len(key) {
				continue // Another call has just made the key, and used it.
			}
			c.keyring.markWrong()
			return nil, ErrWrongKey
		}
		if !inUse {
			if key, err = c.keyring.keyForNewStore(); err != nil || !claim {
				return key, err
			}
		}
		written, err := c.store.Write(ctx, DefaultNamespace, rows.Put(keyCheck, check.Version, checkOf(key)))
		if written || err != nil {
			return key, err
		}
	}
}

// checkOf tells keys apart, and gives nothing away about one.
func checkOf(key []byte) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte("reprise: the check of a secret key"))
	return mac.Sum(nil)
}

// trySecrets reports whether the store has any secret, and returns a key that opens one: own if that does, or else any in the ring.
func (c *Catalog) trySecrets(ctx context.Context, own []byte) (found bool, opening []byte, err error) {
	err = c.eachSecret(ctx, func(namespace string, secret store.Record) error {
		found = found || rows.CheckRecord(secret) == nil
		if _, err := unseal(own, namespace, secret); err == nil {
			opening = own
		} else if opening == nil {
			opening = c.keyOf(namespace, secret)
		}
		return nil
	})
	return found, opening, err
}

// eachSecret visits those of every namespace.
func (c *Catalog) eachSecret(ctx context.Context, visit func(namespace string, secret store.Record) error) error {
	namespaces, err := c.store.Namespaces(ctx)
	for i := 0; i < len(namespaces) && err == nil; i++ {
		query := store.RecordQuery{Namespace: namespaces[i], Kind: rows.KindSecret}
		err = store.Each(ctx, c.store.Records, query, func(secret store.Record) error { return visit(namespaces[i], secret) })
	}
	return err
}

// ResetSecrets deletes every secret, telling deleted of each, and then the check of their key. It needs no key.
func (c *Catalog) ResetSecrets(ctx context.Context, deleted func(namespace, name string)) error {
	err := c.eachSecret(ctx, func(namespace string, secret store.Record) error {
		_, err := c.store.Write(ctx, namespace, rows.Delete(secret.RecordKey))
		if err == nil {
			deleted(namespace, secret.Key)
		}
		return err
	})
	if err == nil {
		_, err = c.store.Write(ctx, DefaultNamespace, rows.Delete(keyCheck))
	}
	return err
}
