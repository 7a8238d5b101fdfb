package engine

import (
	"crypto/rand"

	"github.com/reprise-engine/reprise/host/internal/storage"
)

const seedBytes = 16

// Chance draws what a run's code can see and cannot predict. A test fixes it.
type Chance interface {
	// NewID names a run or a message. Later IDs sort after earlier ones.
	NewID() string
	// Fill fills a run's seed.
	Fill(seed []byte)
}

type systemChance struct{}

func (systemChance) NewID() string { return storage.NewID().String() }

func (systemChance) Fill(seed []byte) { _, _ = rand.Read(seed) } // It never fails.
