package engine

import (
	"crypto/rand"

	"github.com/reprise-engine/reprise/host/internal/storage"
)

const seedBytes = 16

// Chance draws what a run's code can see and cannot predict. A test fixes it.
type Chance interface {
	// NewID names a message, and NewRunID a run. Later IDs sort after earlier ones.
	NewID() string
	NewRunID(startedAt, number int64) string
	// Fill fills a run's seed.
	Fill(seed []byte)
}

type systemChance struct{}

func (systemChance) NewID() string { return storage.NewID().String() }

func (systemChance) NewRunID(startedAt, number int64) string {
	return storage.NewRunID(startedAt, number)
}

func (systemChance) Fill(seed []byte) { _, _ = rand.Read(seed) } // It never fails.

// newRunID is for the run that the turn opens next.
func (t *turn) newRunID() string { return t.actor.engine.Chance.NewRunID(t.Now(), t.Runs+1) }
