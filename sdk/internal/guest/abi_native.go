//go:build !wasip1

package guest

import "github.com/reprise-engine/reprise/wasm/abi"

// Outside the sandbox no event arrives, and every caller checks Require first.
const noHost = "reprise: there is no host outside the sandbox"

var _, _ = deliver, hasOverlay

func readHost(int) []byte                     { panic(noHost) }
func randomSeed() uint64                      { panic(noHost) }
func callHost(abi.Func, []byte, []byte) int32 { panic(noHost) }
