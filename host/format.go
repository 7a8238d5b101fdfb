package host

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/reprise-engine/reprise/host/envelope"
	"github.com/reprise-engine/reprise/host/internal/catalog"
	"github.com/reprise-engine/reprise/host/internal/keys"
	"github.com/reprise-engine/reprise/host/internal/notify"
	"github.com/reprise-engine/reprise/host/internal/rewrite"
	"github.com/reprise-engine/reprise/host/internal/rows"
)

// ErrEncrypted is what New returns if the store is encrypted with a key that the host does not have.
var ErrEncrypted = errors.New("the store is encrypted with a key that this host does not have")

// ErrNoNewKey is what RotateKey returns if the store has no older key than the one that it was given.
var ErrNoNewKey = errors.New("the store uses no older key than the newest one")

// Rewritten says how far the rewriting of a store's older rows has come.
type Rewritten struct {
	// Runs counts those that have been looked at, and Rows what has been written.
	Runs, Rows int64
}

// storage is a host's view of its store, with what that takes of keys.
type storage struct {
	envelope *envelope.Store
	rows     rows.Store
	catalog  *catalog.Catalog
}

// newStorage does no I/O. The catalog can load modules only if c has a runtime.
func (c *Config) newStorage(readOnly bool) storage {
	ring := keys.NewRing(c.SecretKeys)
	s := storage{envelope: envelope.Wrap(c.Store, envelope.Options{Keys: ring, ReadOnly: readOnly, MustSeal: c.Encrypt})}
	s.rows.Store = s.envelope.Packed()
	if c.TestBed {
		s.rows.Store = catalog.ShareModules(s.rows.Store)
	}
	s.catalog = catalog.New(s.rows, c.runtime, c.Limits.internal(), c.SecretKey)
	s.catalog.UseKeys(ring)
	s.catalog.MakeKeyWith(c.NewSecretKey)
	return s
}

func (s storage) checkRowKey(ctx context.Context) error {
	err := s.envelope.CheckKey(ctx)
	if errors.Is(err, envelope.ErrNoKey) {
		return ErrEncrypted
	}
	return err
}

// checkKeys refuses a host that lacks the store's key. With encrypt, it then turns encryption on.
func (s storage) checkKeys(ctx context.Context, encrypt bool) error {
	if err := s.checkRowKey(ctx); err != nil {
		return err
	}
	if err := s.catalog.CheckKey(ctx); err != nil || !encrypt {
		return err
	}
	format, err := s.envelope.Format(ctx)
	if err != nil || format.Key != 0 {
		return err
	}
	if format.IsOriginal() {
		return envelope.ErrNotUpgraded
	}
	_, err = s.envelope.Edit(ctx, func(f *envelope.Format) error {
		// The key is read within the edit, which a rotation makes start again.
		key, err := s.catalog.Key(ctx, true)
		if err == nil && f.Key == 0 {
			f.Key = envelope.IDOf(key)
			f.NextRound()
		}
		return err
	})
	return err
}

func (s storage) rewrite(ctx context.Context, progress func(Rewritten)) error {
	return rewrite.Rewriter{
		Store: s.envelope, Secrets: s.catalog.ResealSecrets,
		Progress: func(r envelope.Rewrite) { progress(Rewritten{r.Runs, r.Rows}) },
	}.Finish(ctx)
}

// keepRewritten takes up a rewrite that is due, or that another process has left, until ctx ends.
func (h *Host) keepRewritten(ctx context.Context) {
	const pause = 10 * time.Second
	for first := true; first || notify.Sleep(ctx, pause); first = false {
		format, err := h.storage.envelope.Format(ctx)
		if err == nil && first && format.IsOriginal() {
			h.logger.Warn("the store's rows have no checksums: once its older hosts are gone, run reprise store upgrade")
		}
		if err != nil || format.Rewrite == nil {
			continue
		}
		attrs := []any{"encrypted", format.Key != 0}
		h.logger.Info("rewriting the store's older rows", attrs...)
		err = h.storage.rewrite(ctx, func(r Rewritten) { h.logger.Info("rewriting the store's older rows", "runs", r.Runs, "rows", r.Rows) })
		if err == nil {
			h.logger.Info("all of the store's rows have been rewritten", attrs...)
		} else if ctx.Err() == nil {
			h.logger.Warn("could not rewrite the store's older rows, and will try again", "error", err)
		}
	}
}

// UpgradeStore gives checksums to a store whose rows have none, and returns once every row has one.
// Hosts of this release may be running. Those that know no checksums must be gone, and can never use the store again.
// A built-in store must have been opened in the mode schema.Upgrade. Of c it uses Store and the keys.
func UpgradeStore(ctx context.Context, c Config, progress func(Rewritten)) error {
	s := c.newStorage(true)
	if version, err := s.envelope.SchemaVersion(ctx); err != nil {
		return err
	} else if version == 1 {
		return errors.New("the store's schema still lets older hosts in: open it in the mode schema.Upgrade")
	}
	_, err := s.envelope.Edit(ctx, func(f *envelope.Format) error {
		if f.IsOriginal() {
			f.NextRound()
		}
		return nil
	})
	if err != nil {
		return err
	}
	return s.rewrite(ctx, progress)
}

// RotateKey makes c.SecretKey the store's key, and returns once nothing is sealed with an older one.
// Hosts may be running. Each, like c, must have both keys among its SecretKeys.
func RotateKey(ctx context.Context, c Config, progress func(Rewritten)) error {
	s := c.newStorage(true)
	if err := s.checkKeys(ctx, false); err != nil {
		return err
	}
	due, err := s.catalog.MayUseOtherKey(ctx, c.SecretKey)
	if err != nil {
		return err
	}
	format, err := s.envelope.Format(ctx)
	switch {
	case err != nil:
	case format.IsOriginal():
		err = envelope.ErrNotUpgraded
	case due, format.Key != 0 && format.Key != envelope.IDOf(c.SecretKey):
		_, err = s.envelope.Edit(ctx, func(f *envelope.Format) error {
			if f.Key != 0 {
				f.Key = envelope.IDOf(c.SecretKey)
			}
			f.NextRound()
			f.Rewrite.Secrets = true
			return nil
		}, catalog.KeyChange(c.SecretKey))
	case format.Rewrite == nil || !format.Rewrite.Secrets:
		err = ErrNoNewKey
	}
	if err != nil {
		return fmt.Errorf("rotate the key: %w", err)
	}
	return s.rewrite(ctx, progress)
}
