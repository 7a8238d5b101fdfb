//go:build !wasip1 || !reprise_overlay

package guest

// With the stock runtime the SDK compiles, for editors and unit tests, but
// onEvent fails every event before it would need the functions below.
const hasOverlay = false

var _, _ = prepareImage, sendHTTP

func waitIdle() int64     { panic(needsOverlay) }
func seedStreams(uint64)  { panic(needsOverlay) }
func reserveHeap(uintptr) { panic(needsOverlay) }
