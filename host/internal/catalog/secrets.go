package catalog

import (
	"bytes"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"errors"
	"fmt"

	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

// A stored secret is this byte, then the output of AES-256-GCM with its nonce.
const secretFormat = 1

func secretCipher(key []byte) (cipher.AEAD, error) {
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// secretContext binds a value to its place, so that it cannot be copied to another name.
func secretContext(namespace, name string) []byte { return fmt.Appendf(nil, "%q %q", namespace, name) }

// SetSecret stores a secret, encrypted.
func (c *Catalog) SetSecret(ctx context.Context, namespace, name string, value []byte) error {
	if err := c.limits.CheckName("the secret's name", name); err != nil {
		return err
	}
	if err := c.limits.CheckText("the secret", string(value)); err != nil {
		return err
	}
	key, err := c.checkedKey(ctx, true)
	if err != nil {
		return err
	}
	return c.writeSecret(ctx, key, namespace, name, store.Any, value)
}

func (c *Catalog) writeSecret(ctx context.Context, key []byte, namespace, name string, expect int64, value []byte) error {
	aead, err := secretCipher(key)
	if err != nil {
		return err
	}
	sealed := aead.Seal([]byte{secretFormat}, nil, value, secretContext(namespace, name))
	_, err = c.store.Write(ctx, namespace, rows.Put(store.RecordKey{Kind: rows.KindSecret, Key: name}, expect, sealed))
	return err
}

// Secret reads a secret's present value, for an activity.
func (c *Catalog) Secret(ctx context.Context, namespace, name string) ([]byte, error) {
	value, err := c.readSecret(ctx, namespace, name)
	if errors.Is(err, ErrWrongKey) {
		// The fault is this host's, so the attempt is left to another and does not fail.
		return nil, problem.New(problem.Unavailable, "%v", err)
	}
	return value, err
}

func (c *Catalog) readSecret(ctx context.Context, namespace, name string) ([]byte, error) {
	record, err := c.secretRecord(ctx, namespace, name)
	if err != nil {
		return nil, err
	}
	if len(record.Data) == 0 || record.Data[0] != secretFormat {
		return nil, errors.New("a stored secret has a format that this reprise does not know")
	}
	if value, opened := c.unsealWithAnyKey(namespace, record); opened {
		return value, nil
	}
	if _, err := c.checkedKey(ctx, true); err != nil {
		return nil, err
	}
	return nil, problem.New(problem.SecretUnreadable,
		"secret %q is damaged, or was encrypted with a key other than the store's: set it again", name)
}

func unseal(key []byte, namespace string, secret store.Record) ([]byte, error) {
	aead, err := secretCipher(key)
	if err != nil {
		return nil, err
	}
	sealed := bytes.TrimPrefix(secret.Data, []byte{secretFormat})
	return aead.Open(nil, nil, sealed, secretContext(namespace, secret.Key))
}

func (c *Catalog) secretRecord(ctx context.Context, namespace, name string) (store.Record, error) {
	if err := c.limits.CheckName("the secret's name", name); err != nil {
		return store.Record{}, err
	}
	record, err := c.store.Record(ctx, namespace, store.RecordKey{Kind: rows.KindSecret, Key: name})
	if err == nil && record.Version == store.Absent {
		err = problem.New(problem.SecretNotFound, "there is no secret %q: reprise secret list shows those there are, and reprise secret set adds one", name)
	}
	return record, err
}

// DeleteSecret removes a secret.
func (c *Catalog) DeleteSecret(ctx context.Context, namespace, name string) error {
	record, err := c.secretRecord(ctx, namespace, name)
	if rows.UnlessDamaged(err) != nil {
		return err
	}
	_, err = c.store.ApplyOne(ctx, store.Change{Namespace: namespace, Records: []store.RecordWrite{rows.Delete(record.RecordKey)}})
	return err
}

// SecretNames lists a namespace's secrets in order.
func (c *Catalog) SecretNames(ctx context.Context, namespace string) ([]string, error) {
	names := []string{}
	err := c.store.EachRecord(ctx, store.RecordQuery{Namespace: namespace, Kind: rows.KindSecret, OmitData: true},
		func(record store.Record) error {
			names = append(names, record.Key)
			return nil
		})
	return names, err
}

// DeployedValues returns the Env that a workflow type is deployed with, and over it those of its secrets that still exist.
func (c *Catalog) DeployedValues(ctx context.Context, namespace, workflowType string) (map[string][]byte, error) {
	routes, err := c.ReadRoutes(ctx, namespace)
	if err != nil {
		return nil, err
	}
	settings, err := c.settingsOf(ctx, namespace, routes, []string{workflowType})
	if err != nil {
		return nil, err
	}
	values := map[string][]byte{}
	for name, value := range settings[workflowType].Env {
		values[name] = []byte(value)
	}
	for _, name := range settings[workflowType].Secrets {
		if value, err := c.readSecret(ctx, namespace, name); err == nil {
			values[name] = value
		} else if problem.ReasonOf(err) != problem.SecretNotFound {
			return nil, err
		}
	}
	return values, nil
}
