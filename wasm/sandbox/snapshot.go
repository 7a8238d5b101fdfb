package sandbox

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/reprise-engine/reprise/wasm/sandbox/internal/linear"
)

// snapshotVersion must be raised by any change to a snapshot's layout, or to the
// rewrite, that a module's first image and its number of globals would not show.
//
// A snapshot is the program's stamp and then, compressed: the memory's size, the
// globals, and in order each block that differs from the image, after its offset.
const snapshotVersion = 1

// ErrSnapshot reports a snapshot that is damaged, or is of another module or version of the sandbox.
var ErrSnapshot = errors.New("sandbox: the snapshot cannot be used")

const snapshotWindow = 1 << 20

// Their options are constants, and so cannot be refused.
var (
	compressors = sync.Pool{New: func() any {
		w, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(snapshotWindow))
		return w
	}}
	decompressors = sync.Pool{New: func() any {
		r, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(snapshotWindow), zstd.WithDecoderLowmem(false))
		return r
	}}
)

func (p *program) computeStamp() []byte {
	sum := sha256.Sum256(fmt.Appendln(nil, snapshotVersion, p.hash, p.globals, crc32.ChecksumIEEE(p.image.Bytes())))
	return sum[:]
}

// AppendSnapshot appends the instance's state, compressed, to out.
func (in *Instance) AppendSnapshot(out []byte) ([]byte, error) {
	if err := in.usable(); err != nil {
		return nil, err
	}
	g := in.guest
	buffer := bytes.NewBuffer(append(out, g.program.stamp()...))
	w := compressors.Get().(*zstd.Encoder)
	defer compressors.Put(w)
	w.Reset(buffer)
	var scratch [8]byte
	// The encoder keeps its first error for Close.
	put := func(n uint64) { _, _ = w.Write(binary.LittleEndian.AppendUint64(scratch[:0], n)) }
	put(uint64(len(g.memory.Bytes())))
	for _, global := range g.globals {
		put(global)
	}
	g.program.image.Changes(g.memory, func(offset int, delta *linear.Block) {
		put(uint64(offset))
		_, _ = w.Write(delta[:])
	})
	err := w.Close()
	return buffer.Bytes(), err
}

// Restore puts an instance that has had no event in the state of a snapshot.
// After an error it can only be closed.
func (in *Instance) Restore(ctx context.Context, snapshot []byte) error {
	if err := errors.Join(in.usable(), context.Cause(ctx)); err != nil {
		return err
	}
	in.failed = true
	in.dropSpare()
	compressed, ours := bytes.CutPrefix(snapshot, in.guest.program.stamp())
	if !ours {
		return fmt.Errorf("%w: it is of another module, or another version of the sandbox", ErrSnapshot)
	}
	r := decompressors.Get().(*zstd.Decoder)
	defer decompressors.Put(r)
	err := r.Reset(bytes.NewReader(compressed))
	if err == nil {
		err = in.guest.restore(ctx, r)
	}
	if unpaid, ok := errors.AsType[unpaidError](err); ok {
		return unpaid.error
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrSnapshot, err)
	}
	in.failed, in.guest.cost = false, 0
	return nil
}

// unpaidError is the account's, and so no fault of a snapshot.
type unpaidError struct{ error }

func (g *guest) restore(ctx context.Context, r io.Reader) error {
	state := make([]uint64, 1+len(g.globals))
	if err := binary.Read(r, binary.LittleEndian, state); err != nil {
		return err
	}
	size := state[0]
	if size%pageBytes != 0 || size < uint64(len(g.memory.Bytes())) || size > min(uint64(g.program.config.MaxMemoryBytes), g.program.declaredMaxBytes) {
		return fmt.Errorf("its memory of %d bytes does not fit the module or the limit", size)
	}
	if err := g.charge.raise(ctx, g.program.mostBytes(int(size))); err != nil {
		return unpaidError{err}
	}
	g.memory.Grow(int(size))
	g.setGlobals(state[1:])
	var entry [8 + linear.BlockBytes]byte
	// Blocks are in order, so the memory's size bounds what is decompressed.
	for least := uint64(0); ; {
		if _, err := io.ReadFull(r, entry[:]); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		offset := binary.LittleEndian.Uint64(entry[:])
		if offset%linear.BlockBytes != 0 || offset < least || offset >= size {
			return fmt.Errorf("it has a block at %#x", offset)
		}
		least = offset + linear.BlockBytes
		g.program.image.Change(g.memory, int(offset), (*linear.Block)(entry[8:]))
	}
}
