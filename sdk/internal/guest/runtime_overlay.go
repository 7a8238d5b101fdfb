//go:build wasip1 && reprise_overlay

package guest

import "runtime"

// The functions used here are added to the runtime by wasm/build.
const hasOverlay = true

func init() { runtime.RepriseAfterInit(prepareImage) }

func waitIdle() int64           { return runtime.RepriseWaitIdle() }
func seedStreams(seed uint64)   { runtime.RepriseSeed(seed) }
func reserveHeap(bytes uintptr) { runtime.RepriseReserveHeap(bytes) }
