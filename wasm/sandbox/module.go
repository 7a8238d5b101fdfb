package sandbox

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/reprise-engine/reprise/wasm/abi"
)

// Module is a loaded guest. It is safe for concurrent use.
type Module struct {
	runtime *Runtime
	load    *load
	closed  atomic.Bool
}

// Bytes estimates the memory that it takes to keep the module loaded.
func (m *Module) Bytes() int64 {
	return m.load.program.codeBytes + int64(len(m.load.program.image.Bytes()))
}

// Hash returns the Hash of the bytes that were loaded.
func (m *Module) Hash() string { return m.load.program.hash }

// Manifest returns the guest's answer to abi.KindDescribe.
func (m *Module) Manifest() abi.Manifest {
	manifest := m.load.program.manifest
	return abi.Manifest{
		Workflows: slices.Clone(manifest.Workflows), Activities: slices.Clone(manifest.Activities),
		NativeActivities: slices.Clone(manifest.NativeActivities),
	}
}

// NewInstance returns an instance in the state that initialisation left. It
// must be closed.
func (m *Module) NewInstance(ctx context.Context) (*Instance, error) {
	if m.closed.Load() {
		return nil, ErrClosed
	}
	return m.load.program.newInstance(ctx)
}

// Close releases the module. Instances that are still open keep working until
// they are closed. Closing again does nothing.
func (m *Module) Close() {
	if m.closed.Swap(true) {
		return
	}
	m.runtime.mu.Lock()
	delete(m.runtime.modules, m)
	m.runtime.mu.Unlock()
	m.runtime.leave(m.Hash(), m.load)
}
