package httpapi

import (
	"cmp"

	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/sdk/api"
)

func query(c *call, body *api.QueryRequest) (*api.QueryReply, error) {
	at := *cmp.Or(body.At, new(int64))
	if body.At != nil && at < 1 {
		return nil, problem.Field("at_sequence", "is %d: events count from 1", at)
	}
	runID, result, err := c.Engine.Query(c.Context(), c.Target, at, c.Name, c.Input)
	reply := &api.QueryReply{RunRef: runRef(c, runID), Name: c.Name}
	reply.Result, reply.Envelope = c.Show(result)
	return reply, err
}

func stack(c *call) (*api.RunStack, error) {
	runID, stack, err := c.Engine.Stack(c.Context(), c.Target)
	return &api.RunStack{RunRef: runRef(c, runID), Stack: stack}, err
}

func logs(c *call) (*api.RunLog, error) {
	runID, log, err := c.Engine.Logs(c.Context(), c.Target)
	if err != nil {
		return nil, err
	}
	reply := &api.RunLog{RunRef: runRef(c, runID), Log: api.Log{Truncated: log.Truncated}}
	for _, line := range log.Lines() {
		reply.Lines = append(reply.Lines, api.LogLine{Sequence: line.Event, Time: line.Time.UTC(), Text: line.Text})
	}
	return reply, nil
}
