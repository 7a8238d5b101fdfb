// Package recent caches settings that every request needs and that seldom change.
package recent

import (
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
}

type entry[V any] struct {
	value  V
	readAt time.Time
}

// Get returns the value that read gave lately, or calls it. Errors are not cached.
func (c *Cache[V]) Get(key string, read func() (V, error)) (V, error) {
	c.mu.Lock()
	cached, known := c.entries[key]
	epoch, now := c.epoch, time.Now()
	c.mu.Unlock()
	if known && now.Sub(cached.readAt) < Lifetime {
		return cached.value, nil
	}
	value, err := read()
	c.mu.Lock()
	defer c.mu.Unlock()
	if err == nil && epoch == c.epoch {
		if c.entries == nil || len(c.entries) >= maxEntries {
			c.entries = map[string]entry[V]{}
		}
		c.entries[key] = entry[V]{value, now}
	}
	return value, err
}

// Forget empties the cache, after this host has changed a value.
func (c *Cache[V]) Forget() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries, c.epoch = nil, c.epoch+1
}
