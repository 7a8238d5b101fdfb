package sqlbroker

import (
	"context"
	"fmt"
	"time"

	"github.com/reprise-engine/reprise/plugins/internal/relay"
)

const (
	// A listener polls at the busy rate until it has heard nothing for idleAfter. Even at the
	// idle rate a notice must cross within 100 ms, as it ends a poll that has been superseded.
	busyPause = 20 * time.Millisecond
	idlePause = 40 * time.Millisecond
	idleAfter = 2 * time.Second

	pageRows = 256
	// A poll reads the last row again, without its payload: while that is there, nothing after
	// it has been pruned.
	pollNotices = `SELECT id, CASE WHEN id > %[1]d THEN payload ELSE '' END FROM reprise_notices WHERE id >= %[1]d ORDER BY id LIMIT %[2]d`
)

// A poller is one listener's place in the table.
type poller struct {
	*noticeTable
	hear func([]byte)
	last int64 // 0 while it has no place
}

func (t *noticeTable) Receive(ctx context.Context, hear func([]byte)) error {
	p := &poller{noticeTable: t, hear: hear}
	for heard := time.Now(); ; {
		rows, err := p.poll(ctx)
		if err != nil {
			return err
		}
		if rows > 1 {
			heard = time.Now()
		}
		if rows == pageRows {
			continue
		}
		pause := busyPause
		if time.Since(heard) > idleAfter {
			pause = idlePause
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// poll passes on a page of new notices, and returns how many rows it read.
func (p *poller) poll(ctx context.Context) (rows int, err error) {
	ctx, cancel := context.WithTimeout(ctx, relay.Timeout)
	defer cancel()
	if p.last != 0 {
		if rows, err = p.read(ctx); rows > 0 || err != nil && !isGone(err) {
			return rows, err
		}
	}
	return 0, p.startAtEnd(ctx)
}

// read returns 0 if the poller has lost its place.
func (p *poller) read(ctx context.Context) (n int, err error) {
	rows, err := p.db.QueryContext(ctx, fmt.Sprintf(pollNotices, p.last, pageRows))
	if err != nil {
		return 0, err
	}
	defer func() { _ = rows.Close() }()
	for ; rows.Next(); n++ {
		var id int64
		var payload []byte
		if err := rows.Scan(&id, &payload); err != nil {
			return n, err
		}
		if n > 0 {
			p.last = id
			p.hear(payload)
		} else if id != p.last {
			return 0, nil
		}
	}
	return n, rows.Err()
}

func (p *poller) startAtEnd(ctx context.Context) error {
	if err := p.Ping(ctx); err != nil {
		return err
	}
	if err := p.db.QueryRowContext(ctx, "SELECT id FROM reprise_notices ORDER BY id DESC LIMIT 1").Scan(&p.last); err != nil {
		return err
	}
	p.hear(nil)
	return nil
}
