package testbed

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"sync"
)

// random draws a world's IDs and run seeds from its seed.
type random struct {
	mu     sync.Mutex // guards the rest
	source *rand.ChaCha8
	ids    uint32
}

func newRandom(seed uint64) *random {
	var key [32]byte
	binary.LittleEndian.PutUint64(key[:], seed)
	return &random{source: rand.NewChaCha8(key)}
}

// NewID has the form of a real ID, with a count in place of the time.
func (c *random) NewID() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ids++
	return fmt.Sprintf("%08x-0000-7000-8000-%012x", c.ids, c.source.Uint64()>>16)
}

func (c *random) Fill(seed []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, _ = c.source.Read(seed) // It never fails.
}

func (c *random) NewRunID(_, _ int64) string { return c.NewID() }
