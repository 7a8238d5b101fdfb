package servertest

import (
	"errors"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/testdb"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/schema"
)

func requireRefused(t *testing.T, url, setting string) {
	t.Helper()
	s, err := openStrictly(t.Context(), url)
	if err == nil {
		_ = s.Close()
	}
	if err == nil || errors.Is(err, store.ErrUnavailable) || !strings.Contains(err.Error(), setting) {
		t.Errorf("got %v, want a refusal that names %s", err, setting)
	}
}

func TestUnsyncedDatabaseIsRefused(t *testing.T) {
	each(t, func(t *testing.T, url string) {
		setting := "innodb_flush_log_at_trx_commit"
		if isPostgres(url) {
			setting = "fsync"
		}
		requireRefused(t, url, setting)
		commit(t, open(t, url), store.Applied, turn("w", 0))

		reader, err := openStrictly(schema.WithMode(t.Context(), schema.AsIs), url)
		must(t, err)
		must(t, reader.Close())
	})
}

func TestDatabaseThatStopsSyncingIsUnavailable(t *testing.T) {
	t.Parallel()
	for setting, kind := range map[string]testdb.Kind{"fsync": testdb.Postgres, "sync_binlog": testdb.MySQLBinaryLog} {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			server, off := testdb.Start(t, kind), "off"
			if kind != testdb.Postgres {
				off = "0"
			}
			url := server.NewDatabase(t)
			s, err := openStrictly(t.Context(), url)
			must(t, err)
			defer func() { _ = s.Close() }()
			commit(t, s, store.Applied, turn("w", 0))

			set(t, url, setting, setting, off)
			requireRefused(t, url, setting)
			eventually(t, "the store notices", func() bool {
				err := s.Ping(t.Context())
				return t.Failed() || err != nil && strings.Contains(err.Error(), setting)
			})
			requireUnavailable(t, s, turn("w", 1))
		})
	}
}
