package catalog

import (
	"bytes"
	"errors"
	"testing"

	"github.com/reprise-engine/reprise/host/internal/limits"
	"github.com/reprise-engine/reprise/host/internal/memstore"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
)

func expectError(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

// newStore returns a way to open catalogs on one store, each with a key that repeats a byte, or with none for zero.
func newStore(t *testing.T) func(key byte) *Catalog {
	s := memstore.New()
	l, err := limits.Limits{}.Resolve()
	expectError(t, err, nil)
	return func(key byte) *Catalog {
		if key == 0 {
			return New(rows.Store{Store: s}, nil, &l, nil)
		}
		return New(rows.Store{Store: s}, nil, &l, bytes.Repeat([]byte{key}, 32))
	}
}

func TestFirstSecretSettlesTheKey(t *testing.T) {
	ctx, open := t.Context(), newStore(t)
	ours, theirs := open(1), open(2)
	expectError(t, theirs.CheckKey(ctx), nil)
	expectError(t, ours.CheckKey(ctx), nil)
	expectError(t, ours.SetSecret(ctx, DefaultNamespace, "a", []byte("v")), nil)

	if _, err := theirs.Secret(ctx, DefaultNamespace, "a"); problem.ReasonOf(err) != problem.Unavailable {
		t.Fatalf("got %v, want an error that does not fail the attempt", err)
	}
	select {
	case <-theirs.WrongKey():
	default:
		t.Fatal("the host is not told to stop")
	}
	expectError(t, theirs.SetSecret(ctx, DefaultNamespace, "a", []byte("w")), ErrWrongKey)
	expectError(t, ours.DeleteSecret(ctx, DefaultNamespace, "a"), nil)
	expectError(t, open(2).CheckKey(ctx), ErrWrongKey)
	expectError(t, open(1).CheckKey(ctx), nil)
	expectError(t, open(0).CheckKey(ctx), nil)
}

func TestStoreWithSecretsAndNoCheckTakesTheKeyThatOpensThem(t *testing.T) {
	ctx, open := t.Context(), newStore(t)
	c := open(1)
	_, err := c.CreateNamespace(ctx, Namespace{Name: "other"})
	expectError(t, err, nil)
	expectError(t, c.SetSecret(ctx, "other", "a", []byte("v")), nil)
	_, err = c.store.Write(ctx, DefaultNamespace, rows.Delete(keyCheck))
	expectError(t, err, nil)

	expectError(t, open(2).CheckKey(ctx), ErrWrongKey)
	expectError(t, open(2).SetSecret(ctx, DefaultNamespace, "b", nil), ErrWrongKey)
	expectError(t, open(1).CheckKey(ctx), nil)
	expectError(t, c.DeleteSecret(ctx, "other", "a"), nil)
	expectError(t, open(2).CheckKey(ctx), ErrWrongKey)
}

func TestKeyIsMadeOnlyForAStoreThatHasNone(t *testing.T) {
	ctx, open := t.Context(), newStore(t)
	expectError(t, open(1).SetSecret(ctx, DefaultNamespace, "a", []byte("v")), nil)
	c, made := open(0), 0
	c.MakeKeyWith(func() ([]byte, error) {
		made++
		return bytes.Repeat([]byte{2}, 32), nil
	})
	expectError(t, c.CheckKey(ctx), ErrWrongKey)
	if made != 0 {
		t.Fatal("a key was made")
	}

	expectError(t, open(0).ResetSecrets(ctx, func(string, string) {}), nil)
	expectError(t, c.CheckKey(ctx), nil)
	expectError(t, c.SetSecret(ctx, DefaultNamespace, "a", []byte("w")), nil)
	if value, err := open(2).Secret(ctx, DefaultNamespace, "a"); string(value) != "w" || made != 1 {
		t.Fatalf("got %q, %v, after %d keys were made", value, err, made)
	}
}
