package guest

import (
	"reflect"
	"runtime/debug"

	"github.com/reprise-engine/reprise/sdk/internal/codec"
	"github.com/reprise-engine/reprise/wasm/abi"
)

const (
	// maxStackBytes keeps endless recursion cheap for the host, whose own stack
	// grows with the guest's.
	maxStackBytes = 4 << 20
	// freeHeapBytes is what a run can allocate before its memory has to grow.
	freeHeapBytes = 512 << 10
	// readyStackBytes is enough for encoding/json and a few frames of the user's.
	readyStackBytes = 12 << 10
)

var (
	payloadTypes = []reflect.Type{
		reflect.TypeFor[abi.Activity](), reflect.TypeFor[abi.Error](), reflect.TypeFor[abi.Step](),
		reflect.TypeFor[abi.Backlog](), reflect.TypeFor[abi.Name](),
		reflect.TypeFor[abi.RunInfo](), reflect.TypeFor[abi.AttemptInfo](),
		reflect.TypeFor[abi.Child](), reflect.TypeFor[abi.ChildStarted](), reflect.TypeFor[abi.Signal](),
		reflect.TypeFor[abi.Answer](), reflect.TypeFor[abi.Continue](),
		reflect.TypeFor[abi.Inbox](), reflect.TypeFor[abi.Envelope](), reflect.TypeFor[[]abi.Message](),
	}
	// ready hands work to a goroutine whose stack has grown already.
	ready = make(chan func())
)

// Warm has the codec prepared for T in the image. After init it does nothing.
func Warm[T any]() {
	if place == InInit {
		payloadTypes = append(payloadTypes, reflect.TypeFor[T]())
	}
}

// prepareImage runs after every init function. Each instance starts from the
// memory that it leaves, so work done here is not done by any run.
func prepareImage() {
	debug.SetMaxStack(maxStackBytes)
	codec.Warm(payloadTypes...)
	payloadTypes = nil
	// One round trip fills the pools of encoders and scanners.
	if data, err := codec.Marshal(&abi.Error{Message: "warm"}); err == nil {
		_ = DecodeError(data)
	}
	go serve()
	waitIdle()
	reserveHeap(freeHeapBytes)
}

func serve() {
	growStack(0)
	for fn := range ready {
		fn()
	}
}

//go:noinline
func growStack(i int) byte {
	var frame [readyStackBytes]byte
	frame[i] = 1
	return frame[len(frame)-1-i]
}

// Go runs a workflow's or an activity's function on a goroutine.
func Go(fn func()) {
	select {
	case ready <- fn:
	default:
		go fn()
	}
}
