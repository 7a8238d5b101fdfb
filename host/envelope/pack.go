package envelope

import (
	"bytes"
	"encoding/binary"
	"errors"

	"github.com/klauspost/compress/s2"

	"github.com/reprise-engine/reprise/plugins/store"
)

// A pack is the value of a row that holds consecutive events of a run, under the Seq of the last.
// It is one of these bytes, with which no single event begins, and then each event after its length as a uvarint.
const (
	plainPack byte = 0xB0
	// All that follows this byte is one block of S2.
	compressedPack byte = 0xB1
)

// A reader of one event pays for its whole pack, and damage takes the whole pack. These keep both small.
const (
	maxPackEvents = 32
	// An event that is larger has a pack to itself.
	maxPackBytes = 256 << 10
)

// maxUnpackedBytes keeps a false length from being allocated. A larger event is not compressed.
const maxUnpackedBytes = 64 << 20

// pack returns the rows for the events of a change.
func pack(events []store.Event, compress bool) (packs []store.Event) {
	for len(events) > 0 {
		n, size := 1, len(events[0].Data)
		for ; n < min(len(events), maxPackEvents) && size+len(events[n].Data) <= maxPackBytes; n++ {
			if events[n].RunID != events[0].RunID || events[n].Seq != events[n-1].Seq+1 {
				break
			}
			size += len(events[n].Data)
		}
		value := append(make([]byte, 0, 1+n*binary.MaxVarintLen32+size), plainPack)
		for _, e := range events[:n] {
			value = append(binary.AppendUvarint(value, uint64(len(e.Data))), e.Data...)
		}
		if compress && len(value) <= maxUnpackedBytes {
			value = compressed(value)
		}
		// A pack would be one more copy of what may be a large event.
		if n == 1 && value[0] == plainPack && !isPack(events[0].Data) {
			value = events[0].Data
		}
		packs = append(packs, store.Event{RunID: events[0].RunID, Seq: events[n-1].Seq, Data: value})
		events = events[n:]
	}
	return packs
}

// compressed returns the shorter form of a plain pack. A step's result is often the next one's argument, and is then stored once.
func compressed(plain []byte) []byte {
	value := make([]byte, 1+s2.MaxEncodedLen(len(plain)))
	value[0] = compressedPack
	if size := 1 + len(s2.Encode(value[1:], plain[1:])); size < len(plain) {
		return value[:size]
	}
	return plain
}

func isPack(value []byte) bool {
	return len(value) > 0 && (value[0] == plainPack || value[0] == compressedPack)
}

var errBadPack = errors.New("its pack is malformed")

// unpack returns the data of the events in a row's value, which need not be a pack.
func unpack(value []byte) (events [][]byte, err error) {
	if !isPack(value) {
		return [][]byte{value}, nil
	}
	rest := value[1:]
	if value[0] == compressedPack {
		if size, err := s2.DecodedLen(rest); err != nil || size > maxUnpackedBytes {
			return nil, errBadPack
		}
		if rest, err = s2.Decode(nil, rest); err != nil {
			return nil, errBadPack
		}
	}
	for all := len(rest); len(rest) > 0 || len(events) == 0; {
		length, width := binary.Uvarint(rest)
		if width <= 0 || length > uint64(len(rest)-width) || len(events) == maxPackEvents {
			return nil, errBadPack
		}
		end := width + int(length)
		data := rest[width:end:end]
		if len(data) < all/2 {
			data = bytes.Clone(data) // Whoever keeps it would keep the whole pack.
		}
		events, rest = append(events, data), rest[end:]
	}
	return events, nil
}
