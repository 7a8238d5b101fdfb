package simulation

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/reprise-engine/reprise/host/internal/access"
	"github.com/reprise-engine/reprise/host/internal/catalog"
	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/httpapi"
	"github.com/reprise-engine/reprise/host/internal/limits"
	hostnode "github.com/reprise-engine/reprise/host/internal/node"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

// mostCommands is every host's limit for one event.
const mostCommands = 100

// node is one life of a host. It is also that host's clock, and the handler of its log.
type node struct {
	world *world
	name  string
	api   http.Handler
	// alive ends with the process. Nothing that the host does after that reaches the world.
	alive           context.Context
	crash, shutDown context.CancelFunc
	skew            time.Duration
	pausedUntil     time.Time
}

// boot starts a host, which is replaced soon after it has gone.
func (w *world) boot(slot int, skew time.Duration) {
	n := &node{world: w, name: fmt.Sprint("host-", slot), skew: skew}
	n.alive, n.crash = context.WithCancel(w.ctx)
	serving, shutDown := context.WithCancel(n.alive)
	l := &limits.Limits{
		Commands: mostCommands, CacheBytes: oneOf[int64](0, 0, 1), SnapshotEvents: oneOf[int64](0, 0, 0, 12), Activities: oneOf[int64](0, 0, 1, 2),
		PendingInputs: oneOf[int64](0, 4), BusyRuns: oneOf[int64](0, 0, 2), MemoryBytes: oneOf[int64](1<<30, 1<<30, 40<<20, 1),
	}
	config := hostnode.Config{Lease: oneOf(2*time.Second, 10*time.Second), Grace: oneOf(time.Millisecond, time.Second)}
	config.Config = engine.Config{
		Store: rows.Store{Store: storeLink{n}}, Broker: brokerLink{n}, Catalog: w.newCatalog(storeLink{n}, l), Limits: l, Logger: slog.New(n), Clock: n,
		Dial: n.dialService,
	}
	e := hostnode.New(config)
	n.shutDown, n.api, w.hosts[slot] = shutDown, httpapi.New(e, access.NewGuard(config.Store, "", false)), n
	w.note(n.name+" starts", *l, config.Lease)
	w.running.Go(func() {
		e.Run(serving)
		e.Close()
		n.crash()
	})
	w.running.Go(func() {
		<-n.alive.Done()
		if w.note(n.name + " is gone"); w.sleep(randomly(0, 2*time.Second)) {
			w.boot(slot, n.skew)
		}
	})
}

// newCatalog resolves the limits too.
func (w *world) newCatalog(s store.Store, l *limits.Limits) *catalog.Catalog {
	*l, _ = l.Resolve() // None is negative.
	c := catalog.New(rows.Store{Store: s}, w.code.runtime, l, secretKey)
	// To read and hash a module takes as long as a whole seed.
	if !oneIn(40) {
		c.Lend(w.code.modules[0])
		c.Lend(w.code.modules[1])
	}
	return c
}

func (n *node) pause() { n.pausedUntil = time.Now().Add(randomly(0, oneOf(time.Second, longestDelay))) }

// travel is one way of a call from or to the host. It reports whether the host is still there.
func (n *node) travel() bool {
	time.Sleep(n.world.delay())
	for time.Now().Before(n.pausedUntil) && sleep(n.alive, time.Until(n.pausedUntil)) {
	}
	return n.alive.Err() == nil
}

func (n *node) Now() time.Time { return time.Now().Add(n.skew) }

// At is not moved by a later jump, as a timer of the system is not.
func (n *node) At(t time.Time) <-chan time.Time { return time.After(t.Sub(n.Now())) }

func (n *node) Enabled(context.Context, slog.Level) bool { return n.alive.Err() == nil }
func (n *node) WithAttrs([]slog.Attr) slog.Handler       { return n }
func (n *node) WithGroup(string) slog.Handler            { return n }

func (n *node) Handle(_ context.Context, r slog.Record) error {
	attrs := map[string]string{}
	for a := range r.Attrs {
		attrs[a.Key] = a.Value.String()
	}
	n.world.note(n.name+" logs", r.Message, attrs)
	n.world.checkLog(r.Message, attrs)
	return nil
}
