package primary

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"sync"
	"time"
)

// Pool opens a pool of up to size connections. It makes them with through, which must call c and limit its time.
func (c *Connector) Pool(through driver.Connector, size int) *sql.DB {
	ctx, stop := context.WithCancel(context.Background())
	k := &keeper{Connector: through, stop: stop}
	db := sql.OpenDB(k)
	db.SetMaxOpenConns(size)
	db.SetMaxIdleConns(size)
	k.running.Go(func() {
		for ctx.Err() == nil {
			select {
			case <-c.current.Load().life.Done():
				// This closes the idle connections, which a switchover may be waiting for.
				db.SetMaxIdleConns(0)
				db.SetMaxIdleConns(size)
			case <-time.After(lookEvery):
				// An old primary that is still writable gives no sign. Only a new connection finds its successor.
				if conn, err := through.Connect(ctx); err == nil {
					_ = conn.Close()
				}
			case <-ctx.Done():
			}
		}
	})
	return db
}

// A keeper owns the goroutine that looks after a pool.
type keeper struct {
	driver.Connector
	stop    context.CancelFunc
	running sync.WaitGroup
}

// Close is called by the pool's Close.
func (k *keeper) Close() error {
	k.stop()
	k.running.Wait()
	return nil
}
