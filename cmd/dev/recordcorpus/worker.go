package main

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"sync/atomic"

	"github.com/reprise-engine/reprise/sdk/worker"
)

// avroValues has each kind of Avro value, and those that JSON can spell in several ways.
const avroValues = `{"z":null,"bool":true,"long":[-9223372036854775808,9007199254740993],"double":[7.0,-0.0,0.1,1e21,1e-7],
	"text":"<é😀>\u2028\u0000\n\"","bytes":{"$type":"bytes","base64":"AP8="},"escaped":{"$$type":"bytes","base64":"AP8="},"empty":[[],{}]}`

func newWorker(address string) *worker.Worker {
	w := worker.New(worker.Config{Server: address, Queue: "corpus", ID: "corpus", Logger: slog.New(slog.DiscardHandler)})
	worker.Activity(w, "values", func(ctx context.Context, _ string) (json.RawMessage, error) {
		if worker.Attempt(ctx) == 1 {
			return nil, errors.New("not yet")
		}
		return json.RawMessage(avroValues), nil
	})
	worker.Activity(w, "decline", func(context.Context, string) (any, error) {
		return nil, &worker.Error{Type: "declined", Message: "the card was declined", NonRetryable: true, Details: json.RawMessage(avroValues)}
	})
	var failed atomic.Bool
	worker.Activity(w, "fail-once", func(context.Context, string) (string, error) {
		if !failed.Swap(true) {
			return "", errors.New("not yet")
		}
		return "mended", nil
	})
	return w
}
