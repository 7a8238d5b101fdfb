package httpapi

import (
	"fmt"
	"net/http"
	"strconv"

	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/wasm/history"
)

func export(c *call) (reply, error) {
	x, err := c.engine.Export(c.Context(), c.Target)
	if err != nil {
		return reply{}, err
	}
	var wasm []byte
	if withModule, _ := strconv.ParseBool(c.query.Get("module")); withModule && !x.OnWorker() {
		if wasm, err = c.engine.Catalog.ModuleBytes(c.Context(), c.Namespace, x.Module); err != nil {
			return reply{}, fmt.Errorf("read module %s: %w", x.Module, err)
		}
	}
	header := c.writer.Header()
	header.Set("Content-Type", "application/json")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set(controlPlaneHeader, controlPlaneVersion)
	bundle, err := history.NewExportWriter(c.writer, &history.Export{RunID: x.RunID, Module: x.Module, Inbox: x.Inbox}, wasm, c.bundleMembers(&x))
	if err != nil {
		return reply{}, err
	}
	err = c.engine.Store.History(c.Namespace, &x.Summary).Each(c.Context(), 0, x.LastSeq, func(e *history.Event) error {
		return bundle.Add(e, object{"recorded_at": timestamp(e.Time), "payload": eventPayload(e, true)})
	})
	if err == nil {
		err = bundle.Close()
	}
	if err != nil {
		c.engine.Logger.Warn("an export was cut short", "workflow_id", c.WorkflowID, "error", err)
		// The status may have gone out, so only a broken connection can tell the client.
		panic(http.ErrAbortHandler)
	}
	return reply{}, nil
}

func (c *call) bundleMembers(x *engine.Exported) object {
	workflow := object{
		"instance_id": x.WorkflowID, "run_id": x.RunID, "run_number": x.Number, "is_current_run": x.Current, "namespace": c.Namespace,
		"workflow_type": x.Type, "status": x.Status, "status_bucket": x.Status.Bucket(), "business_key": optional(x.BusinessKey),
		"task_queue": optional(x.Queue), "started_at": timestamp(x.StartedAt), "closed_at": timestamp(x.ClosedAt), "last_history_sequence": x.LastSeq,
	}
	if x.Memo != nil {
		workflow["memo"] = x.Memo
	}
	if x.SearchAttributes != nil {
		workflow["search_attributes"] = x.SearchAttributes
	}
	var output history.Payload
	if x.Status == machine.Completed && x.ContinuedTo == "" {
		output = x.Last.Payload
	}
	exportedAt, none := timestamp(c.now()), []object{}
	return object{
		"exported_at": exportedAt, "dedupe_key": fmt.Sprintf("%s:%d", x.RunID, x.LastSeq), "history_complete": !x.Status.Open(),
		"workflow": workflow, "metadata": object{"exported_at": exportedAt, "format_version": history.ExportFormat},
		"payloads": object{"codec": "avro", "arguments": bundledValue(x.Input), "output": bundledValue(output)},
		// Durable Workflow's verifier wants these. All that they would list is in the events.
		"commands": none, "signals": none, "updates": none, "tasks": none, "activities": none, "timers": none, "failures": none,
		"links": object{"parents": none, "children": none}, "payload_manifest": object{"version": 1, "entries": none},
		"redaction": object{"applied": false}, "codec_schemas": object{"avro": nil},
	}
}

func bundledValue(p history.Payload) object {
	if envelope := envelopeOf(p); p.Data != nil && envelope != nil {
		return object{"available": true, "data": envelope.Blob}
	}
	return object{"available": false, "data": nil}
}
