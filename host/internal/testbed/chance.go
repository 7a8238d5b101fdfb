package testbed

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"sync"
)

// chance draws a world's IDs and run seeds from its seed.
type chance struct {
	mu     sync.Mutex // guards the rest
	source *rand.ChaCha8
	ids    uint32
}

func newChance(seed uint64) *chance {
	var key [32]byte
	binary.LittleEndian.PutUint64(key[:], seed)
	return &chance{source: rand.NewChaCha8(key)}
}

// NewID has the form of a real ID, with a count in place of the time.
func (c *chance) NewID() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ids++
	return fmt.Sprintf("%08x-0000-7000-8000-%012x", c.ids, c.source.Uint64()>>16)
}

func (c *chance) Fill(seed []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, _ = c.source.Read(seed) // It never fails.
}

func (c *chance) NewRunID(_, _ int64) string { return c.NewID() }
