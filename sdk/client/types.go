package client

import (
	"github.com/reprise-engine/reprise/sdk/api"
)

// The types that the client shares with the server. Package [api] describes their fields.
type (
	ActivityLimit    = api.ActivityLimit
	Backlog          = api.Backlog
	Blocked          = api.Blocked
	Chunk            = api.Chunk
	Deployment       = api.Deployment
	Description      = api.Description
	Event            = api.Event
	Failure          = api.Failure
	Firing           = api.Firing
	Interval         = api.Interval
	Load             = api.Load
	Log              = api.Log
	LogLine          = api.LogLine
	Memory           = api.Memory
	Message          = api.Message
	Mismatch         = api.Mismatch
	Module           = api.Module
	Namespace        = api.Namespace
	QueueStats       = api.QueueStats
	Run              = api.Run
	Schedule         = api.Schedule
	ScheduleAction   = api.ScheduleAction
	ScheduleSettings = api.ScheduleSettings
	ScheduleSpec     = api.ScheduleSpec
	Sent             = api.Sent
	SignalReceipt    = api.SignalReceipt
	SkippedSignals   = api.SkippedSignals
	TaskCounts       = api.TaskCounts
	TaskQueue        = api.TaskQueue
	Token            = api.Token
	Upgraded         = api.Upgraded
	Wait             = api.Wait
	Worker           = api.Worker
	WorkerCounts     = api.WorkerCounts
)
