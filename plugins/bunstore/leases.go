package bunstore

import (
	"context"

	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/schema"
)

type poll struct{ namespace, worker, key string }

// leases checks that a poll request holds no live lease. Nearly always none
// does, and load finds that out for the whole group in one round trip.
type leases struct {
	conn *conn
	live *statement
	// doubted holds the polls that had a lease when the group began, or have
	// been given one since.
	doubted map[poll]bool
}

func newLeases(c *conn) leases {
	return leases{conn: c, doubted: map[poll]bool{}, live: &statement{
		action: "look for a poll's lease",
		head:   "SELECT due_at FROM " + tasksTable.name + " " + c.dialect.UseIndex(schema.TasksByWorker) + " WHERE ",
		item:   "namespace = ? AND worker = ? AND poll_key = ? AND incarnation = ? AND due_at > ?",
		tail:   " LIMIT 1",
	}}
}

func pollOf(c *store.Change) (poll, bool) {
	if c.Fence == nil || c.Fence.PollKey == "" {
		return poll{}, false
	}
	return poll{c.Namespace, c.Fence.Worker, c.Fence.PollKey}, true
}

// load queues its reads, which must follow those that lock the workers.
func (l *leases) load(group []*entry) {
	clear(l.doubted)
	for _, e := range group {
		if p, ok := pollOf(e.Change); ok {
			l.look(e.Change, func() { l.doubted[p] = true })
		}
	}
}

func (l *leases) look(c *store.Change, found func()) {
	f := c.Fence
	l.conn.query(l.live, []any{[]byte(c.Namespace), []byte(f.Worker), []byte(f.PollKey), f.Incarnation, f.Now}, found, new(int64))
}

// held reports whether the change's poll has a live lease, given the earlier
// changes in b.
func (l *leases) held(ctx context.Context, c *store.Change, b *batch) (held bool, err error) {
	if p, ok := pollOf(c); !ok || !l.doubted[p] {
		return false, nil
	}
	b.flush()
	l.look(c, func() { held = true })
	err = l.conn.sync(ctx)
	return held, err
}

// advance notes the leases that an applied change gives.
func (l *leases) advance(c *store.Change) {
	for i := range c.Tasks {
		if t := &c.Tasks[i]; t.PollKey != "" {
			l.doubted[poll{c.Namespace, t.Worker, t.PollKey}] = true
		}
	}
}
