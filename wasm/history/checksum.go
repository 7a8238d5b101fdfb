package history

import (
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"maps"
	"slices"
)

const (
	eventsMember    = "history_events"
	integrityMember = "integrity"
)

// checksum hashes a bundle whose events come one at a time. All that it is given is canonical.
type checksum struct {
	hash    hash.Hash
	members map[string][]byte
	// later names the members that sort after the events.
	later  []string
	events int
}

func newChecksum(members map[string][]byte) *checksum {
	c := &checksum{hash: sha256.New(), members: members}
	names := slices.Sorted(maps.Keys(members))
	at, _ := slices.BinarySearch(names, eventsMember)
	c.write("{")
	for _, name := range names[:at] {
		c.member(name)
		c.write(",")
	}
	c.write(`"` + eventsMember + `":[`)
	c.later = names[at:]
	return c
}

func (c *checksum) write(text string) { c.hash.Write([]byte(text)) }

func (c *checksum) member(name string) {
	c.hash.Write(append(appendString(nil, name), ':'))
	c.hash.Write(c.members[name])
}

func (c *checksum) addEvent(event []byte) {
	c.hash.Write(appendComma(nil, c.events))
	c.hash.Write(event)
	c.events++
}

func (c *checksum) finish() string {
	c.write("]")
	for _, name := range c.later {
		c.write(",")
		c.member(name)
	}
	c.write("}")
	return hex.EncodeToString(c.hash.Sum(nil))
}
