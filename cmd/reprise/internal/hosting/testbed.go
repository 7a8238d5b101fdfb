package hosting

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"

	"github.com/reprise-engine/reprise/host"
	"github.com/reprise-engine/reprise/plugins/memory"
	"github.com/reprise-engine/reprise/plugins/sqlite"
)

// OpenTestBed opens the host of `reprise serve --test`, on a temporary store that
// Close removes. It ignores the settings of data, backends and the secret key.
func OpenTestBed(ctx context.Context, s Settings) (*Host, error) {
	h := &Host{settings: s}
	if err := h.openTestBed(ctx); err != nil {
		return nil, errors.Join(err, h.Close())
	}
	return h, nil
}

func (h *Host) openTestBed(ctx context.Context) (err error) {
	s := &h.settings
	if s.Limits, err = s.Limits.Resolve(); err != nil {
		return &SettingError{err.Error()}
	}
	if s.Data, err = os.MkdirTemp("", "reprise-test-"); err != nil {
		return err
	}
	h.opened = append(h.opened, temporaryFolder(s.Data))
	c := host.Config{
		TestBed: true, Limits: s.Limits, Token: s.Token, Logger: s.Logger,
		CacheDir: UserCompileCache(), TrustModules: true, SecretKey: make([]byte, host.SecretKeyBytes),
	}
	_, _ = rand.Read(c.SecretKey) // It never fails.
	// A test waits for each of its many small steps, so the backends are in this process.
	if c.Store, err = sqlite.Open(ctx, "sqlite:"+filepath.Join(s.Data, databaseFile)); err != nil {
		return err
	}
	h.opened = append(h.opened, c.Store)
	if c.Broker, err = memory.Open(ctx, "memory"); err != nil {
		return err
	}
	h.opened = append(h.opened, c.Broker)
	if h.Host, err = host.New(ctx, c); err != nil {
		return err
	}
	h.opened = append(h.opened, h.Host)
	return nil
}

type temporaryFolder string

func (dir temporaryFolder) Close() error { return os.RemoveAll(string(dir)) }
