package guest

import (
	"unsafe"

	"github.com/reprise-engine/reprise/wasm/abi"
)

// The host is its only caller, which linters cannot see.
var _ = onEvent

//go:wasmexport reprise_event_v1
func onEvent(kind int32, step int64, nameLen, bodyLen uint32) int64 {
	data := readHost(int(nameLen) + int(bodyLen))
	if !hasOverlay {
		Fail(abi.Error{Message: needsOverlay, NonRetryable: true})
		return 0
	}
	return deliver(abi.Event{Kind: abi.Kind(kind), Step: step, Name: string(data[:nameLen]), Body: data[nameLen:]})
}

// readHost fetches the n bytes that wait in the host.
func readHost(n int) []byte {
	if n == 0 {
		return nil
	}
	data := make([]byte, n)
	hostRead(unsafe.Pointer(&data[0]))
	return data
}

func randomSeed() (seed uint64) {
	hostRandom(unsafe.Pointer(&seed), uint32(unsafe.Sizeof(seed)))
	return seed
}

func callHost(fn abi.Func, head, body []byte) int32 {
	h, hn := unsafe.Pointer(unsafe.SliceData(head)), uint32(len(head))
	b, bn := unsafe.Pointer(unsafe.SliceData(body)), uint32(len(body))
	switch fn {
	case abi.FuncComplete:
		return hostComplete(h, hn, b, bn)
	case abi.FuncFail:
		return hostFail(h, hn, b, bn)
	case abi.FuncRefuse:
		return hostRefuse(h, hn, b, bn)
	case abi.FuncInfo:
		return hostInfo(h, hn, b, bn)
	case abi.FuncLog:
		return hostLog(h, hn, b, bn)
	case abi.FuncActivity:
		return hostActivity(h, hn, b, bn)
	case abi.FuncCancelStep:
		return hostCancelStep(h, hn, b, bn)
	case abi.FuncBacklog:
		return hostBacklog(h, hn, b, bn)
	case abi.FuncChild:
		return hostChild(h, hn, b, bn)
	case abi.FuncSignal:
		return hostSignal(h, hn, b, bn)
	case abi.FuncSideEffect:
		return hostSideEffect(h, hn, b, bn)
	case abi.FuncPatched:
		return hostPatched(h, hn, b, bn)
	case abi.FuncContinueAsNew:
		return hostContinueAsNew(h, hn, b, bn)
	case abi.FuncSetAttributes:
		return hostSetAttributes(h, hn, b, bn)
	case abi.FuncAnswer:
		return hostAnswer(h, hn, b, bn)
	case abi.FuncFinishUpdate:
		return hostFinishUpdate(h, hn, b, bn)
	case abi.FuncSend:
		return hostSend(h, hn, b, bn)
	case abi.FuncPublish:
		return hostPublish(h, hn, b, bn)
	case abi.FuncReceive:
		return hostReceive(h, hn, b, bn)
	case abi.FuncPeek:
		return hostPeek(h, hn, b, bn)
	case abi.FuncCount:
		return hostCount(h, hn, b, bn)
	case abi.FuncEmit:
		return hostEmit(h, hn, b, bn)
	case abi.FuncHeartbeat:
		return hostHeartbeat(h, hn, b, bn)
	case abi.FuncSecret:
		return hostSecret(h, hn, b, bn)
	case abi.FuncHTTPSend:
		return hostHTTPSend(h, hn, b, bn)
	case abi.FuncHTTPRead:
		return hostHTTPRead(h, hn, b, bn)
	case abi.FuncHTTPClose:
		return hostHTTPClose(h, hn, b, bn)
	}
	panic("reprise: the SDK does not import the host function " + string(fn))
}

//go:wasmimport reprise read
//go:noescape
func hostRead(to unsafe.Pointer)

//go:wasmimport reprise random
//go:noescape
func hostRandom(to unsafe.Pointer, n uint32)

//go:wasmimport reprise complete
func hostComplete(head unsafe.Pointer, headLen uint32, body unsafe.Pointer, bodyLen uint32) int32

//go:wasmimport reprise fail
func hostFail(head unsafe.Pointer, headLen uint32, body unsafe.Pointer, bodyLen uint32) int32

//go:wasmimport reprise refuse
func hostRefuse(head unsafe.Pointer, headLen uint32, body unsafe.Pointer, bodyLen uint32) int32

//go:wasmimport reprise info
func hostInfo(head unsafe.Pointer, headLen uint32, body unsafe.Pointer, bodyLen uint32) int32

//go:wasmimport reprise log
func hostLog(head unsafe.Pointer, headLen uint32, body unsafe.Pointer, bodyLen uint32) int32

//go:wasmimport reprise activity
func hostActivity(head unsafe.Pointer, headLen uint32, body unsafe.Pointer, bodyLen uint32) int32

//go:wasmimport reprise cancel_step
func hostCancelStep(head unsafe.Pointer, headLen uint32, body unsafe.Pointer, bodyLen uint32) int32

//go:wasmimport reprise backlog
func hostBacklog(head unsafe.Pointer, headLen uint32, body unsafe.Pointer, bodyLen uint32) int32

//go:wasmimport reprise child
func hostChild(head unsafe.Pointer, headLen uint32, body unsafe.Pointer, bodyLen uint32) int32

//go:wasmimport reprise signal
func hostSignal(head unsafe.Pointer, headLen uint32, body unsafe.Pointer, bodyLen uint32) int32

//go:wasmimport reprise side_effect
func hostSideEffect(head unsafe.Pointer, headLen uint32, body unsafe.Pointer, bodyLen uint32) int32

//go:wasmimport reprise patched
func hostPatched(head unsafe.Pointer, headLen uint32, body unsafe.Pointer, bodyLen uint32) int32

//go:wasmimport reprise continue_as_new
func hostContinueAsNew(head unsafe.Pointer, headLen uint32, body unsafe.Pointer, bodyLen uint32) int32

//go:wasmimport reprise set_attributes
func hostSetAttributes(head unsafe.Pointer, headLen uint32, body unsafe.Pointer, bodyLen uint32) int32

//go:wasmimport reprise answer
func hostAnswer(head unsafe.Pointer, headLen uint32, body unsafe.Pointer, bodyLen uint32) int32

//go:wasmimport reprise finish_update
func hostFinishUpdate(head unsafe.Pointer, headLen uint32, body unsafe.Pointer, bodyLen uint32) int32

//go:wasmimport reprise send
func hostSend(head unsafe.Pointer, headLen uint32, body unsafe.Pointer, bodyLen uint32) int32

//go:wasmimport reprise publish
func hostPublish(head unsafe.Pointer, headLen uint32, body unsafe.Pointer, bodyLen uint32) int32

//go:wasmimport reprise receive
func hostReceive(head unsafe.Pointer, headLen uint32, body unsafe.Pointer, bodyLen uint32) int32

//go:wasmimport reprise peek
func hostPeek(head unsafe.Pointer, headLen uint32, body unsafe.Pointer, bodyLen uint32) int32

//go:wasmimport reprise count
func hostCount(head unsafe.Pointer, headLen uint32, body unsafe.Pointer, bodyLen uint32) int32

//go:wasmimport reprise emit
func hostEmit(head unsafe.Pointer, headLen uint32, body unsafe.Pointer, bodyLen uint32) int32

//go:wasmimport reprise heartbeat
func hostHeartbeat(head unsafe.Pointer, headLen uint32, body unsafe.Pointer, bodyLen uint32) int32

//go:wasmimport reprise secret
func hostSecret(head unsafe.Pointer, headLen uint32, body unsafe.Pointer, bodyLen uint32) int32

//go:wasmimport reprise http_send
func hostHTTPSend(head unsafe.Pointer, headLen uint32, body unsafe.Pointer, bodyLen uint32) int32

//go:wasmimport reprise http_read
func hostHTTPRead(head unsafe.Pointer, headLen uint32, body unsafe.Pointer, bodyLen uint32) int32

//go:wasmimport reprise http_close
func hostHTTPClose(head unsafe.Pointer, headLen uint32, body unsafe.Pointer, bodyLen uint32) int32
