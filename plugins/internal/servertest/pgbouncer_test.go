package servertest

import (
	"errors"
	neturl "net/url"
	"strings"
	"sync"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/testdb"
	"github.com/reprise-engine/reprise/plugins/broker"
	"github.com/reprise-engine/reprise/plugins/brokertest"
	"github.com/reprise-engine/reprise/plugins/sqlbroker"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/plugins/storetest"
)

func TestBehindPgBouncer(t *testing.T) {
	t.Parallel()
	direct := testdb.NewDatabase(t, testdb.Postgres)
	url := testdb.BehindPgBouncer(t, direct)

	t.Run("migrations", func(t *testing.T) {
		var opening sync.WaitGroup
		for range 4 {
			opening.Go(func() { open(t, url) })
		}
		opening.Wait()
		requireWholeSchema(t, direct)
	})
	t.Run("load", func(t *testing.T) {
		l := startLoad(t, url)
		l.advance(*loadWrites)
		l.finish()
	})
	t.Run("store", func(t *testing.T) {
		storetest.Run(t, func(t *testing.T) store.Store { return open(t, url) })
	})
	t.Run("broker", func(t *testing.T) {
		open := func(t *testing.T) broker.Broker {
			b, err := sqlbroker.Open(t.Context(), url)
			must(t, err)
			return b
		}
		brokertest.Run(t, open)
		brokertest.RunShared(t, open)
	})
	t.Run("a direct host hears", func(t *testing.T) { listen(t, direct).requireHears(t, listen(t, url)) })
	t.Run("refusals", func(t *testing.T) {
		for want, bad := range map[string]string{
			"check the user and password": edit(t, url, func(u *neturl.URL) { u.User = neturl.UserPassword(u.User.Username(), "wrong") }),
			"ALTER ROLE":                  url + "&schema=public",
		} {
			_, err := openURL(t.Context(), bad)
			if err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, store.ErrUnavailable) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
	})
}
