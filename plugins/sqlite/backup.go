package sqlite

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"github.com/reprise-engine/reprise/plugins/bunstore"
	"github.com/reprise-engine/reprise/plugins/durable"
)

// Backup writes the store at storeURL, as it stands at one moment, to a new file
// that is itself a store. Hosts may go on using the store meanwhile.
func Backup(ctx context.Context, storeURL, file string) (err error) {
	path, err := parseURL(storeURL)
	if err != nil {
		return err
	}
	if err := inspect(ctx, path); err != nil {
		return fmt.Errorf("open %s: %w", path, err)
	}
	if _, err := os.Lstat(file); err == nil {
		return fmt.Errorf("%s exists already: a backup replaces nothing", file)
	}
	// SQLite fills a file that is empty, which then keeps its owner-only mode.
	draft, err := os.CreateTemp(filepath.Dir(file), filepath.Base(file)+".*.tmp")
	if err != nil {
		return fmt.Errorf("write %s: %w", file, errors.Unwrap(err))
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	if err = copyInto(ctx, path, draft.Name()); err == nil {
		err = draft.Sync()
	}
	if err = errors.Join(err, draft.Close()); err != nil {
		return fmt.Errorf("write %s: %w", file, err)
	}
	return durable.Rename(draft.Name(), file)
}

func copyInto(ctx context.Context, path, target string) error {
	// A relative name could be taken for a URI.
	target, err := filepath.Abs(target)
	if err != nil {
		return err
	}
	db, err := connect(path, url.Values{"mode": {"rw"}})
	if err != nil {
		return err
	}
	return errors.Join(bunstore.Retry(ctx, dialect{}, func() error {
		_, err := db.DB.ExecContext(ctx, "VACUUM INTO ?", target)
		return err
	}), db.Close())
}
