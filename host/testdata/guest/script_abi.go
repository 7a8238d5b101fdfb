package main

import (
	"encoding/json"
	"unsafe"
)

// These verbs go past the SDK, whose own checks could hide the host's.
func init() {
	// The SDK's ContinueAsNew sleeps first, in a run that has not waited.
	verbs["continue-at-once"] = func(_ *player, s statement) error {
		arguments := string(must(json.Marshal([]string{s.block})))
		hostContinueAsNew(pointer("{}"), 2, pointer(arguments), int32(len(arguments)))
		select {}
	}
	// everything calls each host function, and notes "ok" or the type of its error.
	verbs["everything"] = func(p *player, _ statement) error {
		for _, c := range []struct {
			name       string
			function   hostFunction
			head, body string
		}{
			{"activity", hostActivity, `{"name":"double"}`, `[1]`},
			{"cancel_step", hostCancelStep, `{"step":1}`, ``},
			{"child", hostChild, `{"workflow_type":"script"}`, `[""]`},
			{"signal", hostSignal, `{"target":"peer","name":"do"}`, `[""]`},
			{"side_effect", hostSideEffect, ``, `1`},
			{"patched", hostPatched, `{"name":"fix"}`, ``},
			{"finish_update", hostFinishUpdate, `{"update":1}`, `1`},
			{"continue_as_new", hostContinueAsNew, `{}`, `[""]`},
			{"set_attributes", hostSetAttributes, ``, `{"a":1}`},
			{"send", hostSend, `{"stream":"in","target":"peer"}`, `"x"`},
			{"publish", hostPublish, `{"stream":"out"}`, `"x"`},
			{"receive", hostReceive, `{"stream":"in","limit":1}`, ``},
			{"complete", hostComplete, ``, `"x"`},
			{"fail", hostFail, `{"message":"x"}`, ``},
			{"heartbeat", hostHeartbeat, ``, `1`},
			{"emit", hostEmit, `{"name":"out"}`, `1`},
			{"secret", hostSecret, `{"name":"token"}`, ``},
			{"http_request", hostHTTPRequest, `{}`, ``},
			{"http_send", hostHTTPSend, `GET http://a.test/`, ``},
			{"http_read", hostHTTPRead, `{"step":1}`, ``},
			{"http_close", hostHTTPClose, `{"step":1}`, ``},
			{"peek", hostPeek, `{"stream":"in","limit":1}`, ``},
			{"count", hostCount, `{"stream":"in"}`, ``},
			{"info", hostInfo, ``, ``},
			{"replaying", hostReplaying, ``, ``},
			{"log", hostLog, ``, `from a read`},
			{"backlog", hostBacklog, `{"signals":7}`, ``},
		} {
			outcome := "ok"
			if size := c.function(pointer(c.head), int32(len(c.head)), pointer(c.body), int32(len(c.body))); size < 0 {
				var failure struct{ Type string }
				reply := make([]byte, -size)
				hostRead(unsafe.Pointer(&reply[0]))
				if err := json.Unmarshal(reply, &failure); err != nil {
					return err
				}
				outcome = failure.Type
			}
			_ = p.note(c.name+":"+outcome, nil)
		}
		return nil
	}
}

type hostFunction func(head unsafe.Pointer, headLen int32, body unsafe.Pointer, bodyLen int32) int32

func pointer(s string) unsafe.Pointer { return unsafe.Pointer(unsafe.StringData(s)) }

//go:wasmimport reprise read
func hostRead(unsafe.Pointer)

//go:wasmimport reprise activity
func hostActivity(unsafe.Pointer, int32, unsafe.Pointer, int32) int32

//go:wasmimport reprise cancel_step
func hostCancelStep(unsafe.Pointer, int32, unsafe.Pointer, int32) int32

//go:wasmimport reprise child
func hostChild(unsafe.Pointer, int32, unsafe.Pointer, int32) int32

//go:wasmimport reprise signal
func hostSignal(unsafe.Pointer, int32, unsafe.Pointer, int32) int32

//go:wasmimport reprise side_effect
func hostSideEffect(unsafe.Pointer, int32, unsafe.Pointer, int32) int32

//go:wasmimport reprise patched
func hostPatched(unsafe.Pointer, int32, unsafe.Pointer, int32) int32

//go:wasmimport reprise finish_update
func hostFinishUpdate(unsafe.Pointer, int32, unsafe.Pointer, int32) int32

//go:wasmimport reprise continue_as_new
func hostContinueAsNew(unsafe.Pointer, int32, unsafe.Pointer, int32) int32

//go:wasmimport reprise set_attributes
func hostSetAttributes(unsafe.Pointer, int32, unsafe.Pointer, int32) int32

//go:wasmimport reprise send
func hostSend(unsafe.Pointer, int32, unsafe.Pointer, int32) int32

//go:wasmimport reprise publish
func hostPublish(unsafe.Pointer, int32, unsafe.Pointer, int32) int32

//go:wasmimport reprise receive
func hostReceive(unsafe.Pointer, int32, unsafe.Pointer, int32) int32

//go:wasmimport reprise complete
func hostComplete(unsafe.Pointer, int32, unsafe.Pointer, int32) int32

//go:wasmimport reprise fail
func hostFail(unsafe.Pointer, int32, unsafe.Pointer, int32) int32

//go:wasmimport reprise heartbeat
func hostHeartbeat(unsafe.Pointer, int32, unsafe.Pointer, int32) int32

//go:wasmimport reprise emit
func hostEmit(unsafe.Pointer, int32, unsafe.Pointer, int32) int32

//go:wasmimport reprise secret
func hostSecret(unsafe.Pointer, int32, unsafe.Pointer, int32) int32

//go:wasmimport reprise http_request
func hostHTTPRequest(unsafe.Pointer, int32, unsafe.Pointer, int32) int32

//go:wasmimport reprise http_send
func hostHTTPSend(unsafe.Pointer, int32, unsafe.Pointer, int32) int32

//go:wasmimport reprise http_read
func hostHTTPRead(unsafe.Pointer, int32, unsafe.Pointer, int32) int32

//go:wasmimport reprise http_close
func hostHTTPClose(unsafe.Pointer, int32, unsafe.Pointer, int32) int32

//go:wasmimport reprise peek
func hostPeek(unsafe.Pointer, int32, unsafe.Pointer, int32) int32

//go:wasmimport reprise count
func hostCount(unsafe.Pointer, int32, unsafe.Pointer, int32) int32

//go:wasmimport reprise info
func hostInfo(unsafe.Pointer, int32, unsafe.Pointer, int32) int32

//go:wasmimport reprise replaying
func hostReplaying(unsafe.Pointer, int32, unsafe.Pointer, int32) int32

//go:wasmimport reprise log
func hostLog(unsafe.Pointer, int32, unsafe.Pointer, int32) int32

//go:wasmimport reprise backlog
func hostBacklog(unsafe.Pointer, int32, unsafe.Pointer, int32) int32
