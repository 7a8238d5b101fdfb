//go:build wasip1 && reprise_overlay

package guest

import (
	"runtime"
	_ "unsafe" // for go:linkname
)

// The functions used here are added to the runtime by wasm/build.
const hasOverlay = true

func init() { runtime.RepriseAfterInit(prepareImage) }

// The linker fills in this variable of net/http. Were it set by init, a module
// that makes no request would carry the code too.
//
//go:linkname httpSender net/http.repriseSend
var httpSender = sendHTTP

func waitIdle() int64           { return runtime.RepriseWaitIdle() }
func seedStreams(seed uint64)   { runtime.RepriseSeed(seed) }
func reserveHeap(bytes uintptr) { runtime.RepriseReserveHeap(bytes) }
