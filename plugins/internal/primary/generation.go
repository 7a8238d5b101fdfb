package primary

import (
	"context"
	"database/sql/driver"
	"sync/atomic"
)

// A generation is the connections to one server, from the first until the pool is emptied.
type generation struct {
	life     context.Context
	end      context.CancelFunc
	server   string // empty until it has a connection; guarded by Connector.mu
	standbys atomic.Bool
}

func newGeneration() *generation {
	g := &generation{}
	g.life, g.end = context.WithCancel(context.Background())
	return g
}

func (g *generation) ended() bool { return g.life.Err() != nil }

// admit joins a server to g, or to a new generation if g is another server's. It returns nil if g has ended.
func (c *Connector) admit(g *generation, s status) *generation {
	c.mu.Lock()
	defer c.mu.Unlock()
	if g.ended() {
		return nil
	}
	if g.server != "" && g.server != s.server {
		g = c.replace(g)
	}
	g.server = s.server
	g.standbys.Store(s.standbys)
	return g
}

// empty ends g, unless it has no connections.
func (c *Connector) empty(g *generation) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !g.ended() && g.server != "" {
		c.replace(g)
	}
}

// replace is called with mu held.
func (c *Connector) replace(g *generation) *generation {
	next := newGeneration()
	g.end()
	c.current.Store(next)
	return next
}

// Guard runs try, which uses the pool. If the pool is emptied meanwhile, it
// interrupts try, and returns driver.ErrBadConn even if try had its answer.
func (c *Connector) Guard(ctx context.Context, try func(context.Context) error) error {
	g := c.current.Load()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(g.life, cancel)()
	if err := try(ctx); !g.ended() {
		return err
	}
	return driver.ErrBadConn
}
