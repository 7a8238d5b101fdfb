package sqlbroker

import (
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/testdb"
	"github.com/reprise-engine/reprise/plugins/broker"
	"github.com/reprise-engine/reprise/plugins/internal/relay"
)

// onEach gives a test a way to start hosts on one database, of each kind.
func onEach(t *testing.T, test func(t *testing.T, newHost func() (broker.Broker, *records))) {
	for _, kind := range []testdb.Kind{testdb.Postgres, testdb.MySQL} {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			url := testdb.NewDatabase(t, kind)
			test(t, func() (broker.Broker, *records) {
				link, table := newLink(t, kind, url)
				b, err := relay.Open(t.Context(), link)
				must(t, err)
				t.Cleanup(func() { _ = b.Close() })
				return b, table
			})
		})
	}
}

func newLink(t *testing.T, kind testdb.Kind, url string) (relay.Link, *records) {
	if kind != testdb.Postgres {
		m := connect(t, url)
		return m, m.records
	}
	link, err := newPostgres(url)
	must(t, err)
	return link, link.(*postgres).records
}

func TestHostsMakeTheRecordsTableAtOnceAndAgain(t *testing.T) {
	onEach(t, func(t *testing.T, newHost func() (broker.Broker, *records)) {
		first, table := newHost()
		hosts := []broker.Broker{first}
		for range 5 {
			b, _ := newHost()
			hosts = append(hosts, b)
		}
		for range 3 {
			var wg sync.WaitGroup
			for i, b := range hosts {
				wg.Go(func() {
					r := broker.Record{Key: fmt.Sprint(i), Version: 1, ExpiresAt: 2}
					if _, stored, err := b.Remember(t.Context(), r, broker.Absent, 1); !stored {
						t.Errorf("not stored: %v", err)
					}
				})
			}
			wg.Wait()
			_, err := table.pool.Exec("DROP TABLE reprise_broker_records")
			must(t, err)
		}
	})
}

func TestLockedRecordIsUnavailableAndHoldsUpNoOther(t *testing.T) {
	onEach(t, func(t *testing.T, newHost func() (broker.Broker, *records)) {
		b, table := newHost()
		remember := func(key string, expect int64) error {
			_, _, err := b.Remember(t.Context(), broker.Record{Key: key, Version: 1, ExpiresAt: 2}, expect, 1)
			return err
		}
		must(t, remember("locked", broker.Absent))
		tx, err := table.pool.BeginTx(t.Context(), nil)
		must(t, err)
		_, err = tx.Exec("UPDATE reprise_broker_records SET version = 2 WHERE record_key = 'locked'")
		must(t, err)

		must(t, remember("free", broker.Absent))
		if err := remember("locked", 1); !errors.Is(err, broker.ErrUnavailable) {
			t.Errorf("got %v, want ErrUnavailable", err)
		}
		must(t, tx.Rollback())
		must(t, remember("locked", 1))
	})
}
