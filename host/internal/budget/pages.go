package budget

import (
	"context"

	"github.com/reprise-engine/reprise/plugins/store"
)

const (
	// Copies is about how many times a host holds the bytes that pass through it: as they came, decoded, and as they leave.
	Copies = 3
	// SmallBytes is the size up to which a page or a body is not worth counting.
	SmallBytes = 64 << 10
)

// Pages returns the store with its large reads charged to their context's account. That pays for the page which it has read last.
func Pages(s store.Store) store.Store { return pagedStore{s} }

type pagedStore struct{ store.Store }

func (s pagedStore) Events(ctx context.Context, q store.EventQuery) ([]store.Event, error) {
	return readPage(ctx, s.Store.Events, q, func(row *store.Event) int { return len(row.Data) })
}

func (s pagedStore) Messages(ctx context.Context, q store.MessageQuery) ([]store.Message, error) {
	return readPage(ctx, s.Store.Messages, q, func(row *store.Message) int { return len(row.Data) })
}

func (s pagedStore) Runs(ctx context.Context, q store.RunQuery) ([]store.Run, error) {
	if q.Limit == 1 {
		return s.Store.Runs(ctx, q)
	}
	return readPage(ctx, s.Store.Runs, q, func(row *store.Run) int { return len(row.Data) })
}

// readPage learns a page's size only by reading it. So it keeps its place among the few reads in flight until it has paid.
func readPage[Query, Row any](
	ctx context.Context, read func(context.Context, Query) ([]Row, error), q Query, size func(*Row) int,
) ([]Row, error) {
	a := Of(ctx)
	if a == nil {
		return read(ctx, q)
	}
	a.Pause()
	a.DropPage()
	for {
		select {
		case a.budget.pages <- struct{}{}:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
		page, err := read(ctx, q)
		var bytes int64
		for i := range page {
			bytes += int64(size(&page[i]))
		}
		if bytes <= SmallBytes {
			<-a.budget.pages
			return page, err
		}
		bytes *= Copies
		paid := a.TryReserve(bytes)
		<-a.budget.pages
		if paid {
			a.page = bytes
			return page, a.Take(ctx, bytes)
		}
		// The page is read again once there is room, so that nothing is held while it waits.
		if err := a.Reserve(ctx, bytes); err != nil {
			return nil, err
		}
	}
}

// DropPage says that the page which was read last is no longer held. It takes nil.
func (a *Account) DropPage() {
	if a != nil && a.page > 0 {
		a.Add(-a.page)
		a.page = 0
	}
}

// HasPage reports whether the account pays for a page. It takes nil.
func (a *Account) HasPage() bool { return a != nil && a.page > 0 }
