package rows

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/rand/v2"

	"github.com/google/uuid"
)

// NewRunID returns a UUID of version 7 that holds the run's exact start, and
// then its number within its workflow. So IDs are in the order of starts, and a
// range of times is a range of IDs.
func NewRunID(startedAt, number int64) string {
	const numberBits, randomBits, variant = 16, 46, 0b10 << 62
	var id uuid.UUID
	binary.BigEndian.PutUint64(id[:8], timeBits(startedAt))
	binary.BigEndian.PutUint64(id[8:], variant|uint64(number%(1<<numberBits))<<randomBits|rand.Uint64N(1<<randomBits))
	return id.String()
}

// RunIDBound sorts after the ID of each run that started before the time, and before all others.
func RunIDBound(at int64) string {
	const timeCharacters, latest = len("00000000-0000-7000"), (1<<48 - 1) * 1000
	var id uuid.UUID
	binary.BigEndian.PutUint64(id[:8], timeBits(min(max(at, 0), latest)))
	return id.String()[:timeCharacters]
}

// startOf returns the time that a run's ID holds, or zero.
func startOf(runID string) int64 {
	id, _ := uuid.Parse(runID)
	bits := binary.BigEndian.Uint64(id[:8])
	return int64(bits>>16)*1000 + int64(bits&0xfff)
}

func timeBits(micros int64) uint64 { return uint64(micros/1000)<<16 | 7<<12 | uint64(micros%1000) }

// NewVersion returns a version that no row has had. Versions are only ever
// compared for equality, so hosts need not agree on an order.
func NewVersion() int64 { return rand.Int64N(math.MaxInt64) + 1 }

// NewID returns a unique ID. Later ones sort after earlier ones, which keeps
// writes at the end of the store's indexes.
func NewID() uuid.UUID { return uuid.Must(uuid.NewV7()) }

// Digest makes a short key of parts, so that no two lists of them collide.
func Digest(parts ...string) string {
	joined := make([]byte, 0, 256)
	for _, part := range parts {
		joined = append(binary.AppendUvarint(joined, uint64(len(part))), part...)
	}
	sum := sha256.Sum256(joined)
	return hex.EncodeToString(sum[:16])
}
