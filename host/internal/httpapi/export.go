package httpapi

import (
	"fmt"
	"net/http"
	"strconv"

	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/httpcall"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/wasm/history"
)

func export(c *call) error {
	x, err := c.Engine.Export(c.Context(), c.Target)
	if err != nil {
		return err
	}
	var module []byte
	if withModule, _ := strconv.ParseBool(c.Query.Get("module")); withModule && !x.OnWorker() {
		if module, err = c.Engine.Catalog.ModuleForExport(c.Context(), c.Namespace, x.Module); err != nil {
			return fmt.Errorf("read module %s: %w", x.Module, err)
		}
	}
	header := c.Writer.Header()
	header.Set("Content-Type", "application/json")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set(httpcall.ControlPlaneHeader, httpcall.ControlPlaneVersion)
	bundle, err := history.NewExportWriter(c.Out(), &history.Export{RunID: x.RunID, Module: x.Module, Inbox: x.Inbox},
		module, bundleMembers(c, &x))
	if err != nil {
		return err
	}
	err = c.Engine.Store.History(c.Namespace, &x.Summary).Each(c.Context(), 0, x.LastSeq, func(e *history.Event) error {
		return bundle.Add(e, object{
			"recorded_at": httpcall.Timestamp(e.Time), "payload": httpcall.EventPayload(e, true),
		})
	})
	if err == nil {
		err = bundle.Close()
	}
	if err != nil {
		c.Engine.Logger.Warn("an export was cut short", "workflow_id", c.WorkflowID, "error", err)
		// The status may have gone out, so only a broken connection can tell the client.
		panic(http.ErrAbortHandler)
	}
	return nil
}

func bundleMembers(c *call, x *engine.Exported) object {
	workflow := object{
		"instance_id": x.WorkflowID, "run_id": x.RunID, "run_number": x.Number, "is_current_run": x.Current,
		"namespace":     c.Namespace,
		"workflow_type": x.Type, "status": x.Status, "status_bucket": x.Status.Bucket(),
		"business_key": httpcall.OrNull(x.BusinessKey),
		"task_queue":   httpcall.OrNull(x.Queue), "started_at": httpcall.Timestamp(x.StartedAt),
		"closed_at": httpcall.Timestamp(x.ClosedAt), "last_history_sequence": x.LastSeq,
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
	exportedAt, none := httpcall.Timestamp(c.Now()), []object{}
	return object{
		"exported_at": exportedAt, "dedupe_key": fmt.Sprintf("%s:%d", x.RunID, x.LastSeq),
		"history_complete": !x.Status.Open(),
		"workflow":         workflow, "metadata": object{"exported_at": exportedAt, "format_version": history.ExportFormat},
		"payloads": object{"codec": "avro", "arguments": bundledValue(x.Input), "output": bundledValue(output)},
		// Durable Workflow's verifier wants these. All that they would list is in the events.
		"commands": none, "signals": none, "updates": none, "tasks": none, "activities": none, "timers": none,
		"failures": none,
		"links":    object{"parents": none, "children": none}, "payload_manifest": object{"version": 1, "entries": none},
		"redaction": object{"applied": false}, "codec_schemas": object{"avro": nil},
	}
}

func bundledValue(p history.Payload) object {
	if envelope := httpcall.EnvelopeOf(p); p.Data != nil && envelope.Codec != "" {
		return object{"available": true, "data": envelope.Blob}
	}
	return object{"available": false, "data": nil}
}
