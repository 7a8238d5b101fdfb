// Package abi holds the names, numbers and messages that a host and a guest
// exchange. docs/abi.md describes how they are used.
package abi

// Version is the version of the ABI that this package describes.
const Version = 1

// The names of a guest's exports and of the host's import module.
const (
	// EventExportPrefix is followed by the ABI's version.
	EventExportPrefix = "reprise_event_v"
	EventExport       = EventExportPrefix + "1"
	MemoryExport      = "memory"
	InitializeExport  = "_initialize"
	ImportModule      = "reprise"
)

// Kind says what an event is.
type Kind int32

// The kinds of event. A guest ignores kinds that it does not know.
const (
	KindDescribe   Kind = 0
	KindStart      Kind = 1
	KindWake       Kind = 2
	KindStepDone   Kind = 3
	KindStepFailed Kind = 4
	KindSignal     Kind = 5
	KindCancel     Kind = 6
	KindActivity   Kind = 7

	KindChildStarted Kind = 8
	KindMessage      Kind = 9
	KindUpdate       Kind = 10

	// The guest that gets one of these is a copy, and is read-only.
	KindQuery    Kind = 11
	KindValidate Kind = 12
	KindStack    Kind = 13
)

// Event is one call of the guest's export.
type Event struct {
	Kind Kind
	Step int64
	Name string
	Body []byte
}

// Func is the name of a host function that takes a head and a body.
type Func string

// Host functions for workflows and activities alike.
const (
	FuncComplete Func = "complete"
	FuncFail     Func = "fail"
	FuncRefuse   Func = "refuse"
	FuncInfo     Func = "info"
	FuncLog      Func = "log"
)

// Host functions for workflows.
const (
	FuncActivity   Func = "activity"
	FuncCancelStep Func = "cancel_step"
	FuncReplaying  Func = "replaying"
	FuncBacklog    Func = "backlog"

	FuncChild         Func = "child"
	FuncSignal        Func = "signal"
	FuncSideEffect    Func = "side_effect"
	FuncPatched       Func = "patched"
	FuncContinueAsNew Func = "continue_as_new"
	FuncSetAttributes Func = "set_attributes"
	FuncAnswer        Func = "answer"
	FuncFinishUpdate  Func = "finish_update"

	FuncSend    Func = "send"
	FuncPublish Func = "publish"
	FuncReceive Func = "receive"
	FuncPeek    Func = "peek"
	FuncCount   Func = "count"
)

// Host functions for activities.
const (
	FuncHeartbeat   Func = "heartbeat"
	FuncSecret      Func = "secret"
	FuncEmit        Func = "emit"
	FuncHTTPSend    Func = "http_send"
	FuncHTTPRequest Func = "http_request"
	FuncHTTPRead    Func = "http_read"
	FuncHTTPClose   Func = "http_close"
)

// Funcs lists every host function that takes a head and a body.
var Funcs = []Func{
	FuncComplete, FuncFail, FuncRefuse, FuncInfo, FuncLog,
	FuncActivity, FuncCancelStep, FuncReplaying, FuncBacklog,
	FuncChild, FuncSignal, FuncSideEffect, FuncPatched, FuncContinueAsNew, FuncSetAttributes, FuncAnswer, FuncFinishUpdate,
	FuncSend, FuncPublish, FuncReceive, FuncPeek, FuncCount,
	FuncHeartbeat, FuncSecret, FuncEmit, FuncHTTPSend, FuncHTTPRequest, FuncHTTPRead, FuncHTTPClose,
}

// The host functions that have signatures of their own.
const (
	ImportRead   = "read"
	ImportNow    = "now"
	ImportRandom = "random"
)
