package memory

import (
	"container/heap"
	"context"
	"slices"
	"sync"

	"github.com/reprise-engine/reprise/plugins/broker"
	"github.com/reprise-engine/reprise/plugins/internal/recordrule"
)

func (h *hub) Remember(ctx context.Context, r broker.Record, expect, now int64) (broker.Record, bool, error) {
	if err := recordrule.Check(r, expect); err != nil {
		return broker.Record{}, false, err
	}
	if err := h.Ping(ctx); err != nil {
		return broker.Record{}, false, err
	}
	h.records.mu.Lock()
	defer h.records.mu.Unlock()
	if expect == broker.Absent {
		h.records.retire(now)
	}
	if current := h.records.get(r.Key, now); !recordrule.Matches(current.Version, expect) {
		return current, false, nil
	}
	h.records.put(r)
	return recordrule.At(r, now), true, nil
}

func (h *hub) Recall(ctx context.Context, key string, now int64) (broker.Record, error) {
	if err := recordrule.CheckKey(key); err != nil {
		return broker.Record{}, err
	}
	if err := h.Ping(ctx); err != nil {
		return broker.Record{}, err
	}
	h.records.mu.Lock()
	defer h.records.mu.Unlock()
	return h.records.get(key, now), nil
}

func (h *hub) CountRecords(ctx context.Context) (int64, error) {
	if err := h.Ping(ctx); err != nil {
		return 0, err
	}
	h.records.mu.Lock()
	defer h.records.mu.Unlock()
	return int64(len(h.records.byKey)), nil
}

// A table holds each record once, and finds it by key or by expiry.
type table struct {
	mu       sync.Mutex // guards the rest; the callers of the methods hold it
	byKey    map[string]*entry
	byExpiry expiryHeap
}

func (t *table) get(key string, now int64) broker.Record {
	if e, ok := t.byKey[key]; ok {
		return recordrule.At(e.Record, now)
	}
	return broker.Record{Key: key}
}

func (t *table) put(r broker.Record) {
	r.Data = slices.Clone(r.Data)
	if e, ok := t.byKey[r.Key]; ok {
		e.Record = r
		heap.Fix(&t.byExpiry, e.index)
		return
	}
	e := &entry{Record: r}
	t.byKey[r.Key] = e
	heap.Push(&t.byExpiry, e)
}

func (t *table) retire(now int64) {
	for range broker.RetiredAtOnce {
		if len(t.byExpiry) == 0 || t.byExpiry[0].ExpiresAt > now {
			return
		}
		delete(t.byKey, heap.Pop(&t.byExpiry).(*entry).Key)
	}
}

type entry struct {
	broker.Record
	index int // in the heap
}

// expiryHeap is a heap.Interface with the first record to expire on top.
type expiryHeap []*entry

func (h *expiryHeap) Len() int           { return len(*h) }
func (h *expiryHeap) Less(i, j int) bool { return (*h)[i].ExpiresAt < (*h)[j].ExpiresAt }

func (h *expiryHeap) Swap(i, j int) {
	s := *h
	s[i], s[j] = s[j], s[i]
	s[i].index, s[j].index = i, j
}

func (h *expiryHeap) Push(x any) {
	e := x.(*entry)
	e.index = len(*h)
	*h = append(*h, e)
}

func (h *expiryHeap) Pop() any {
	last := len(*h) - 1
	e := (*h)[last]
	*h = slices.Delete(*h, last, last+1)
	return e
}
