package engine

import (
	"crypto/rand"

	"github.com/reprise-engine/reprise/host/internal/rows"
)

const seedBytes = 16

// Random draws what a run's code can see and cannot predict. A test fixes it.
type Random interface {
	// NewID names a message, and NewRunID a run. Later IDs sort after earlier ones.
	NewID() string
	NewRunID(startedAt, number int64) string
	// Fill fills a run's seed.
	Fill(seed []byte)
}

type systemRandom struct{}

func (systemRandom) NewID() string { return rows.NewID().String() }

func (systemRandom) NewRunID(startedAt, number int64) string {
	return rows.NewRunID(startedAt, number)
}

func (systemRandom) Fill(seed []byte) { _, _ = rand.Read(seed) } // It never fails.

// NewRunID is for the run that the turn opens next.
func (t *Turn) NewRunID() string {
	return t.actor.engine.Random.NewRunID(t.Machine.Now(), t.Machine.Runs+1)
}
