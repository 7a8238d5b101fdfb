package main

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/reprise-engine/reprise/cmd/dev/bench/work"
)

// An operation runs one short workflow, and checks its result.
type operation func(context.Context, engine) error

// w1 is 3 activities in sequence, on 100 bytes. Each only adds a mark.
func w1(ctx context.Context, e engine) error { return runOnText(ctx, e, "W1") }

// w2 is w1 with a call to the stub in each activity.
func w2(ctx context.Context, e engine) error { return runOnText(ctx, e, "W2") }

func runOnText(ctx context.Context, e engine, workflow string) error {
	input, output := randomText(100), ""
	err := e.run(ctx, workflow, input, &output)
	if err == nil && output != input+"+++" {
		err = fmt.Errorf("the input %q gave the wrong result %q", input, output)
	}
	return err
}

// w3 is w2 on a document of 100 KB, which each activity decodes and changes.
func w3(ctx context.Context, e engine) error {
	input, output := work.Document{Items: documentItems(), Text: randomText(100)}, work.Document{}
	if err := e.run(ctx, "W3", input, &output); err != nil {
		return err
	}
	isRevised := func(before, after work.Item) bool {
		return after.Revision == before.Revision+3 && after.ID == before.ID && after.Name == before.Name &&
			after.Price == before.Price && slices.Equal(after.Tags, before.Tags)
	}
	if output.Text != input.Text+"+++" || !slices.EqualFunc(input.Items, output.Items, isRevised) {
		return fmt.Errorf("the document %q gave the wrong result %.300s", input.Text, fmt.Sprint(output))
	}
	return nil
}

var documentItems = sync.OnceValue(func() (items []work.Item) {
	words := strings.Fields("red green blue small large steel wooden glass teapot kettle chair lamp table shelf spare boxed")
	word := func() string { return words[rand.N(len(words))] }
	for size := 0; size < 100_000; {
		item := work.Item{
			ID: randomText(24), Name: word() + " " + word() + " " + word(),
			Price: float64(rand.N(100_000)) / 100, Tags: []string{word(), word()},
		}
		encoded, _ := json.Marshal(item) // It holds only plain values.
		items, size = append(items, item), size+len(encoded)+len(",")
	}
	return items
})

// randomText does not flatter an engine that compresses, as a padded number would.
func randomText(length int) string {
	random := make([]byte, length)
	for i := range random {
		random[i] = byte(rand.Uint32())
	}
	return base64.RawURLEncoding.EncodeToString(random)[:length]
}

// serveStub returns what is posted, with a mark added to the text or to a document's last string.
func serveStub(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	body = slices.Insert(body, len(bytes.TrimSuffix(body, []byte(`"}`))), '+')
	w.Header().Set("Content-Type", r.Header.Get("Content-Type"))
	w.Header().Set("Content-Length", fmt.Sprint(len(body)))
	_, _ = w.Write(body) // The caller sees a failure.
}
