package snapshot

import (
	"bytes"
	"encoding/binary"
	"math"
	"runtime/metrics"
	"slices"
	"testing"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/replay"
	"github.com/reprise-engine/reprise/wasm/sandbox"
)

// module has a page of memory and a global. At each event it draws random bytes, calls info, and completes
// with its manifest if it is asked for that.
var module = "\x00asm\x01\x00\x00\x00" +
	"\x01" + sized("\x03\x60\x04\x7f\x7f\x7f\x7f\x01\x7f\x60\x02\x7f\x7f\x00\x60\x04\x7f\x7e\x7f\x7f\x01\x7e") + // types
	"\x02" + sized("\x03\x07reprise\x08complete\x00\x00\x07reprise\x04info\x00\x00\x07reprise\x06random\x00\x01") + // imports
	"\x03\x02\x01\x02" + "\x05\x03\x01\x00\x01" + "\x06\x06\x01\x7e\x01\x42\x00\x0b" + // function, memory, global
	"\x07" + sized("\x02\x06memory\x02\x00\x10reprise_event_v1\x00\x03") + // exports
	"\x0a" + sized("\x01"+sized("\x00"+
	"\x41\x08\x41\x08\x10\x02"+ // random(8, 8)
	"\x41\x00\x41\x00\x41\x00\x41\x00\x10\x01\x1a"+ // info(0, 0, 0, 0)
	"\x20\x00\x45\x04\x40\x41\x00\x41\x00\x41\x00\x41\x02\x10\x00\x1a\x0b"+ // if kind == 0 { complete(0, 0, 0, 2) }
	"\x23\x00\x0b")) + // return the global
	"\x0b" + sized("\x01\x00\x41\x00\x0b\x02{}") // data

func sized[T string | []byte](content T) string {
	return string(binary.AppendUvarint(nil, uint64(len(content)))) + string(content)
}

const (
	blockBytes, stampBytes = 4 << 10, 32
	memoryLimit            = 256 << 10
)

// The layers of a snapshot that an input gives as they are stored. The rest are packed for it.
const (
	rawWhole = 1 << iota
	rawState
	rawMemory
)

// FuzzRestore gives a snapshot any state, position and memory. One that is accepted must hold just that.
func FuzzRestore(f *testing.F) {
	runtime, err := sandbox.New(f.Context(), sandbox.Config{MaxMemoryBytes: memoryLimit})
	must(f, err)
	f.Cleanup(func() { must(f, runtime.Close(f.Context())) })
	loaded, err := runtime.Load(f.Context(), []byte(module))
	must(f, err)
	newInstance := func(t testing.TB) *sandbox.Instance {
		instance, err := loaded.NewInstance(t.Context())
		must(t, err)
		t.Cleanup(instance.Close)
		return instance
	}
	fresh, err := newInstance(f).AppendSnapshot(nil)
	must(f, err)
	stamp := fresh[:stampBytes]
	packer, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	unpacker, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))

	state := []byte(`{"Seq":4,"Activities":{"1":{"Step":1,"Name":"a"}},"Awaited":{"in":3},"CancelReason":"","search_attributes":{"a":1}}`)
	position := []byte(`{"Started":{"type":"WorkflowStarted","start":{"seed":"AA=="}},"Input":{"time":7},"InputSeq":4,"Steps":1}`)
	for _, memory := range [][]byte{words(1<<16, 5), words(2<<16, 5, 0, 1, 1<<16, 2), words(1<<16, 5, blockBytes, 1, blockBytes, 2), words(1<<16, 5, 1<<16, 1), words(1 << 40)} {
		f.Add(state, position, memory, uint8(0))
		f.Add(s2.Encode(nil, state), position, packer.EncodeAll(withWholeBlocks(memory), nil), uint8(rawState|rawMemory))
	}
	f.Add([]byte(sized(s2.Encode(nil, state))+sized(position)), stamp, fresh[stampBytes:], uint8(rawWhole))
	f.Add(binary.AppendUvarint(nil, math.MaxUint32), position, []byte(nil), uint8(rawState))

	f.Fuzz(func(t *testing.T, state, position, memory []byte, raw uint8) {
		given, data := memory, slices.Concat(state, position, memory)
		if raw&rawWhole == 0 {
			if raw&rawState == 0 {
				state = s2.Encode(nil, state)
			}
			if raw&rawMemory == 0 {
				memory = packer.EncodeAll(withWholeBlocks(memory), nil)
			}
			data = slices.Concat([]byte(sized(state)+sized(position)), stamp, memory)
		}
		restore := func(s *Snapshot) (*machine.Run, *replay.Guest, error) {
			instance := newInstance(t)
			if now, err := instance.AppendSnapshot(nil); err != nil || !bytes.Equal(now, fresh) {
				t.Fatalf("an earlier snapshot has left something in the instance: %v", err)
			}
			guest := replay.New(instance, replay.Options{})
			run, err := s.Restore(t.Context(), &machine.Summary{RunID: "run"}, guest)
			return run, guest, err
		}
		before := allocated()
		run, guest, err := restore(&Snapshot{data: data})
		if spent := allocated() - before; spent > 2*maxStateBytes {
			t.Fatalf("%d bytes of snapshot took %d of memory", len(data), spent)
		}
		if err != nil {
			return
		}
		taken, err := Take(run, guest)
		must(t, err)
		if raw&(rawWhole|rawMemory) == 0 {
			got, err := unpacker.DecodeAll(taken.data[bytes.LastIndex(taken.data, stamp)+stampBytes:], nil)
			if err != nil || !bytes.Equal(got, withWholeBlocks(given)) {
				t.Fatalf("the memory came back otherwise: %v", err)
			}
		}
		run, guest, err = restore(taken)
		must(t, err)
		if again, err := Take(run, guest); err != nil || !bytes.Equal(again.data, taken.data) {
			t.Fatalf("a snapshot of a snapshot differs: %v", err)
		}
		next := &history.Event{Type: history.ActivityCompleted, Seq: run.Seq + 1, Step: 1}
		run.Apply(next)
		must(t, guest.Feed(t.Context(), []history.Event{*next}))
		must(t, guest.Settle(t.Context()))
	})
}

func words(values ...uint64) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, values)
	return data
}

// withWholeBlocks reads a memory's size and global, and then for each block an offset and its first 8 bytes.
func withWholeBlocks(memory []byte) []byte {
	const pair = 16
	whole := slices.Clone(memory[:min(len(memory), pair)])
	for entry := range slices.Chunk(memory[len(whole):min(len(memory), 100*pair)], pair) {
		// A block that equals the image's is never written.
		whole = append(append(append(whole, entry...), make([]byte, blockBytes-9)...), 1)
	}
	return whole
}

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
