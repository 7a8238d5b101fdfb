// Package snapshot stores a run's state at one event, so that waking it need not
// replay its whole history. A snapshot is a cache: any that cannot be used is ignored.
package snapshot

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/klauspost/compress/s2"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/replay"
)

// format must be raised by any change to machine.Run, to what Apply makes of an event, or to what a
// replay.Guest saves. The exception is a new field that is only an estimate, and may be left zero.
const format = 2

const (
	// A snapshot is stored in parts, since databases bound the size of a statement.
	partBytes = 1 << 20
	// maxBytes keeps it within one change.
	maxBytes = 32 << 20
	// maxStateBytes bounds the machine's state as JSON, which s2 allocates on the word of its header.
	maxStateBytes = 8 * maxBytes
)

// Snapshot is the length of the machine's state, that state, and the guest's.
type Snapshot struct {
	Ref  machine.SnapshotRef
	data []byte
}

// Take encodes a run that is running, with its code at the same event.
func Take(run *machine.Run, guest *replay.Guest) (*Snapshot, error) {
	text, err := json.Marshal(run)
	if err != nil {
		return nil, err
	}
	if err := checkStateSize(len(text)); err != nil {
		return nil, err
	}
	state := s2.Encode(nil, text)
	data, err := guest.AppendSnapshot(append(binary.AppendUvarint(nil, uint64(len(state))), state...))
	if err == nil && len(data) > maxBytes {
		err = fmt.Errorf("it would be %d bytes, and the most is %d", len(data), maxBytes)
	}
	return &Snapshot{data: data, Ref: machine.SnapshotRef{
		Format: format, Seq: run.Seq, HistoryBytes: run.Bytes, Parts: (len(data) + partBytes - 1) / partBytes, Checksum: crc32.ChecksumIEEE(data),
	}}, err
}

func checkStateSize(bytes int) error {
	if bytes > maxStateBytes {
		return fmt.Errorf("the run's state is %d bytes, and the most is %d", bytes, maxStateBytes)
	}
	return nil
}

// A workflow has one snapshot, whose parts are keyed by its topic.
func keyOf(topic string, part int) store.RecordKey {
	return store.RecordKey{Kind: rows.KindSnapshot, Key: fmt.Sprintf("%s/%03d", topic, part)}
}

// Writes stores the snapshot in place of the workflow's last.
func (s *Snapshot) Writes(topic string) (writes []store.RecordWrite) {
	for part := range slices.Chunk(s.data, partBytes) {
		writes = append(writes, rows.Put(keyOf(topic, len(writes)), store.Any, part))
	}
	return writes
}

// Removals deletes the parts that the workflow had before and no longer has.
func Removals(topic string, before, now machine.SnapshotRef) (writes []store.RecordWrite) {
	for part := now.Parts; part < before.Parts; part++ {
		writes = append(writes, rows.Delete(keyOf(topic, part)))
	}
	return writes
}

// IsUsable reports whether ref names a snapshot, and one of the format that Read takes.
func IsUsable(ref machine.SnapshotRef) bool { return ref.Parts > 0 && ref.Format == format }

// MostBytes bounds the size of the snapshot that ref names.
func MostBytes(ref machine.SnapshotRef) int64 { return min(int64(ref.Parts)*partBytes, maxBytes) }

// Read returns the snapshot that a workflow's row names.
func Read(ctx context.Context, s rows.Store, namespace, topic string, ref machine.SnapshotRef) (*Snapshot, error) {
	if ref.Format != format {
		return nil, fmt.Errorf("it is of format %d, and this reprise reads format %d", ref.Format, format)
	}
	var data []byte
	for part := range ref.Parts {
		record, err := s.Record(ctx, namespace, keyOf(topic, part))
		if err != nil {
			return nil, err
		}
		data = append(data, record.Data...)
	}
	if crc32.ChecksumIEEE(data) != ref.Checksum {
		return nil, errors.New("the snapshot is damaged, or has just been replaced")
	}
	return &Snapshot{Ref: ref, data: data}, nil
}

// Restore returns the state of the run that summary names, and puts guest, unless it is nil, at the same event.
func (s *Snapshot) Restore(ctx context.Context, summary *machine.Summary, guest *replay.Guest) (*machine.Run, error) {
	length, width := binary.Uvarint(s.data)
	if width <= 0 || length > uint64(len(s.data)-width) {
		return nil, errors.New("it is cut short")
	}
	state := s.data[width:][:length]
	size, err := s2.DecodedLen(state)
	if err = cmp.Or(err, checkStateSize(size)); err != nil {
		return nil, err
	}
	text, err := s2.Decode(nil, state)
	if err != nil {
		return nil, err
	}
	run := &machine.Run{}
	run.RunID, run.WorkflowID, run.Type, run.Module, run.Status = summary.RunID, summary.WorkflowID, summary.Type, summary.Module, machine.Running
	if err := json.Unmarshal(text, run); err != nil || guest == nil {
		return run, err
	}
	return run, guest.Restore(ctx, s.data[width:][length:])
}
