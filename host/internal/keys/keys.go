// Package keys holds a host's secret keys. It has more than one only while they are being rotated.
package keys

import (
	"bytes"
	"slices"
	"sync"
	"time"

	"github.com/reprise-engine/reprise/host/internal/problem"
)

// ErrWrong is the refusal of a host that lacks the store's key.
var ErrWrong error = problem.New(problem.SecretUnreadable, "the store's secrets are sealed with a key that this host does not have")

// rereadPause keeps a key that stays missing from costing a read of a file for each row.
const rereadPause = 100 * time.Millisecond

// Ring is safe for concurrent use. A nil Ring has no keys.
type Ring struct {
	mu     sync.Mutex // guards the rest
	keys   [][]byte
	read   func() [][]byte
	readAt time.Time
}

// NewRing returns a ring that calls read, unless that is nil, when it is asked for a key that it lacks.
func NewRing(read func() [][]byte) *Ring { return &Ring{read: read} }

// Add ignores a key that is empty, or that the ring has.
func (r *Ring) Add(key []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.add(key)
}

func (r *Ring) add(key []byte) {
	if len(key) > 0 && !slices.ContainsFunc(r.keys, func(known []byte) bool { return bytes.Equal(known, key) }) {
		r.keys = append(r.keys, key)
	}
}

// Find returns a key that fits, or nil.
func (r *Ring) Find(fits func(key []byte) bool) []byte {
	if r == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.ContainsFunc(r.keys, fits) && r.read != nil && time.Since(r.readAt) >= rereadPause {
		for _, key := range r.read() {
			r.add(key)
		}
		r.readAt = time.Now()
	}
	if i := slices.IndexFunc(r.keys, fits); i >= 0 {
		return r.keys[i]
	}
	return nil
}
