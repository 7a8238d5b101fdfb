// Package recent caches settings that every request needs and that seldom change.
package recent

import (
	"maps"
	"sync"
	"time"
)

// Lifetime is the longest that a change through one host goes unseen by another.
const Lifetime = time.Second

const maxEntries = 4096

// Cache is safe for concurrent use. The zero value is empty.
type Cache[V any] struct {
	mu      sync.Mutex // guards the rest
	entries map[string]entry[V]
	// epoch keeps a read that began before a Forget from being cached after it.
	epoch int64
	// sweptAt is when expired entries were last removed.
	sweptAt time.Time
}

type entry[V any] struct {
	value  V
	readAt time.Time
}

// Get returns the value that read gave lately, or calls it. Errors are not cached.
func (c *Cache[V]) Get(key string, read func() (V, error)) (V, error) {
	c.mu.Lock()
	epoch, now := c.epoch, time.Now()
	cached, known := c.find(key, now)
	c.mu.Unlock()
	if known {
		return cached, nil
	}
	value, err := read()
	c.mu.Lock()
	defer c.mu.Unlock()
	if err == nil && epoch == c.epoch {
		c.put(key, entry[V]{value, now})
	}
	return value, err
}

// Find returns the value of a key, if that was read or put lately.
func (c *Cache[V]) Find(key string) (value V, known bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.find(key, time.Now())
}

// Put keeps a value that has just been stored.
func (c *Cache[V]) Put(key string, value V) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.put(key, entry[V]{value, time.Now()})
}

func (c *Cache[V]) find(key string, now time.Time) (value V, known bool) {
	cached, known := c.entries[key]
	return cached.value, known && now.Sub(cached.readAt) < Lifetime
}

func (c *Cache[V]) put(key string, e entry[V]) {
	if c.entries == nil || len(c.entries) >= maxEntries {
		c.entries = map[string]entry[V]{}
	}
	// Values may be large, so the cache holds little more than what has just been read.
	if e.readAt.Sub(c.sweptAt) >= Lifetime {
		c.sweptAt = e.readAt
		maps.DeleteFunc(c.entries, func(_ string, old entry[V]) bool { return e.readAt.Sub(old.readAt) >= Lifetime })
	}
	c.entries[key] = e
}

// Forget empties the cache, after this host has changed a value.
func (c *Cache[V]) Forget() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries, c.epoch = nil, c.epoch+1
}
