package endpoint

import (
	"encoding/binary"
	"encoding/hex"
	"math/rand/v2"
	"time"
)

// NewID returns a UUID of version 7. It sorts by time, which keeps the store's inserts
// at the end of its indexes, and shows the server that a request is new. It is not a secret.
func NewID() string {
	const version, variant = 7 << 12, 0b10 << 62
	var id [16]byte
	now := uint64(time.Now().UnixMicro())
	binary.BigEndian.PutUint64(id[:8], now/1000<<16|version|now%1000)
	binary.BigEndian.PutUint64(id[8:], variant|rand.Uint64()>>2)
	return hex.EncodeToString(id[:])
}
