package redis

import (
	"context"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/cmd/dev/testdb"
	"github.com/reprise-engine/reprise/plugins/broker"
)

// The contract, outages and passwords are tested in package brokertest, with the other brokers.

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestDatabasesDoNotHearEachOther(t *testing.T) {
	u, err := url.Parse(testdb.Start(t, testdb.Redis).NewDatabase(t))
	must(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	open := func(path string) broker.Broker {
		u.Path = path
		b, err := Open(ctx, u.String())
		must(t, err)
		t.Cleanup(func() { _ = b.Close() })
		return b
	}
	listener, stranger, neighbour := open("/1"), open("/2"), open("/1")
	var first string
	_ = listener.Listen(ctx, func(n broker.Notice) {
		if first = n.From; first != "" {
			cancel()
			return
		}
		must(t, stranger.Announce(ctx, broker.Notice{From: "stranger"}))
		must(t, neighbour.Announce(ctx, broker.Notice{From: "neighbour"}))
	})
	if first != "neighbour" {
		t.Errorf("the first notice was from %q", first)
	}
}

func TestRedissVerifiesTheServer(t *testing.T) {
	options, err := parseURL("rediss://user:p%40ss@cache.example:6380/3")
	must(t, err)
	if tls := options.TLSConfig; tls == nil || tls.InsecureSkipVerify || tls.ServerName != "cache.example" {
		t.Errorf("TLS is set up as %+v", tls)
	}
	if options.Password != "p@ss" || options.DB != 3 {
		t.Errorf("the password is %q and the database %d", options.Password, options.DB)
	}
}

type reply string

func (r reply) Error() string { return string(r) }
func (reply) RedisError()     {}

func TestRepliesThatQuoteThePasswordAreCut(t *testing.T) {
	l := &link{password: "opensesame"}
	for _, r := range []reply{"ERR unknown command 'auth', with args beginning with: 'opens", "ERR invalid password opensesame"} {
		if text, refused := l.Explain(r); !refused || strings.Contains(text, "opens") {
			t.Errorf("got %q, refused %t", text, refused)
		}
	}
}
