// Package work is what the activities do, so that every engine with a Go SDK runs the same code.
package work

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
)

// StubVariable names the setting that holds the stub's URL.
const StubVariable = "STUB"

// Client keeps a connection for each caller. The default one keeps two in all.
var Client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 1024}}

// Post returns the body of the reply.
func Post(ctx context.Context, url, contentType string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", contentType)
	response, err := Client.Do(request)
	if err != nil {
		return nil, err
	}
	reply, err := io.ReadAll(response.Body)
	if response.StatusCode/100 != 2 {
		err = fmt.Errorf("POST %s: %s: %.300s", url, response.Status, reply)
	}
	return reply, errors.Join(err, response.Body.Close())
}

// Thrice is the workflow of W1, W2 and W3: it passes a value through 3 activities in sequence.
func Thrice[T any](value T, step func(T) (T, error)) (_ T, err error) {
	for i := 0; i < 3 && err == nil; i++ {
		value, err = step(value)
	}
	return value, err
}

// AddMark is the activity of W1. The mark proves that it ran.
func AddMark(_ context.Context, text string) (string, error) { return text + "+", nil }

// Call is the activity of W2. The stub adds the mark.
func Call(ctx context.Context, stub, text string) (string, error) {
	reply, err := Post(ctx, stub, "text/plain", []byte(text))
	return string(reply), err
}

// A Document is the payload of W3.
type Document struct {
	Items []Item `json:"items"`
	// Text is last, so that the stub can add its mark without decoding.
	Text string `json:"text"`
}

// An Item is a line of a Document.
type Item struct {
	ID       string   `json:"id"`
	Name     string   `json:"name"`
	Price    float64  `json:"price"`
	Tags     []string `json:"tags"`
	Revision int      `json:"revision"`
}

// Revise is the activity of W3. It changes each item of a Document, which it then posts.
func Revise(ctx context.Context, stub string, encoded json.RawMessage) (json.RawMessage, error) {
	var document Document
	if err := json.Unmarshal(encoded, &document); err != nil {
		return nil, err
	}
	for i := range document.Items {
		document.Items[i].Revision++
	}
	body, err := json.Marshal(document)
	if err != nil {
		return nil, err
	}
	return Post(ctx, stub, "application/json", body)
}
