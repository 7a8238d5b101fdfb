// Command guest is the workflow that the matcher's tests record and replay.
package main

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"time"

	"github.com/reprise-engine/reprise/sdk/workflow"
	// The corpus shares this module, to save a compilation.
	_ "github.com/reprise-engine/reprise/wasm/replay/testdata/corpus/go"
)

// hoard makes the memory grow, and keeps what is in it alive.
var hoard = map[int64][]byte{}

func hoardSum() (sum uint32) {
	for key, block := range hoard {
		sum = sum*31 + uint32(key) + uint32(block[0]) + uint32(block[len(block)/2]) + uint32(block[len(block)-1])
	}
	return sum
}

// script runs each word of its input as an activity, or sleeps if it is a duration. A few words keep state that the next activity is given.
func script(ctx context.Context, words []string) (string, error) {
	for _, word := range words {
		if pause, err := time.ParseDuration(word); err == nil {
			time.Sleep(pause)
			continue
		}
		switch word {
		case "grow":
			hoard[rand.Int64()] = bytes.Repeat([]byte{byte(rand.Int())}, 1+rand.IntN(6<<20))
			continue
		case "drop":
			clear(hoard)
			runtime.GC()
			continue
		case "later":
			time.AfterFunc(90*time.Minute, func() { hoard[rand.Int64()] = []byte{1} })
			continue
		}
		fmt.Println("running", word)
		noise := fmt.Sprint(time.Now().UnixMicro(), rand.Int64(), hoardSum())
		if _, err := workflow.RemoteActivity[string, any](word).Run(ctx, noise); err != nil {
			return "", err
		}
	}
	return "done", nil
}

func init() { workflow.Register("script", script) }

func main() {}
