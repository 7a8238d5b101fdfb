// Command guest speaks the ABI with no SDK. An event's name picks what it does.
package main

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"time"
	"unsafe"
)

//go:wasmimport reprise read
func read(ptr unsafe.Pointer)

//go:wasmimport reprise complete
func complete(head, body string) int32

var (
	notes []string
	kept  [][]byte
	sink  int //nolint:unused // Writing it keeps loops from being optimised away.
)

// The host is its only caller, which linters cannot see.
var _ = event

//go:wasmexport reprise_event_v1
func event(kind int32, step int64, nameLen, bodyLen int32) int64 {
	if kind == 0 {
		complete("", `{"workflows":["order"],"activities":["charge"]}`)
		return 0
	}
	in := make([]byte, nameLen+bodyLen)
	read(unsafe.Pointer(unsafe.SliceData(in)))
	reply, _ := json.Marshal(do(string(in[:nameLen]), in[nameLen:], int(step)))
	complete("", string(reply))
	return step
}

func do(name string, body []byte, n int) any {
	switch name {
	case "note":
		var v struct{ Note string }
		if err := json.Unmarshal(body, &v); err != nil {
			panic(err)
		}
		notes = append(notes, v.Note)
		return notes
	case "keep":
		kept = append(kept, slices.Repeat([]byte{1}, n))
		return fmt.Sprintf("%p", kept[len(kept)-1])
	case "compute":
		return compute(n)
	case "system":
		random := make([]byte, 2)
		rand.Read(random)
		fmt.Println("to stdout")
		_, err := os.ReadFile("/etc/passwd")
		return fmt.Sprint(time.Now().UnixNano(), random, len(os.Environ()), err != nil) //nolint:staticcheck // The bytes are wanted as numbers.
	case "panic":
		fmt.Fprint(os.Stderr, strings.Repeat("chatter\n", n))
		explode(string(body))
	case "exit":
		fmt.Fprintln(os.Stderr, "giving up")
		os.Exit(3)
	case "spin":
		spin()
	case "sleep":
		time.Sleep(time.Hour)
	case "recurse":
		return recurse(0)
	case "report":
		before := do("system", nil, 0)
		return []any{before, compute(n), do("system", nil, 0)}
	case "descend":
		fmt.Println("descending")
		return descend(n)
	case "hoard":
		for {
			kept = append(kept, make([]byte, n))
		}
	}
	return nil
}

//go:noinline
func explode(message string) { panic(message) }

//go:noinline
func spin() {
	for {
		sink++
	}
}

func recurse(depth int) int { return recurse(depth+1) + 1 } //nolint:staticcheck // It is meant to overflow the stack.

func descend(depth int) int {
	if depth == 0 {
		return 0
	}
	return descend(depth-1) + 1
}

func compute(rounds int) string {
	sum := sha256.New()
	for round := range rounds {
		words := map[string]int{}
		for i := range 100 {
			words[fmt.Sprint("word", i*round%37)] += i
		}
		text, _ := json.Marshal(words)
		sum.Write(text)
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

func init() { debug.SetMaxStack(1 << 20) }

func main() {}
