package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// standIn answers as a model's server would, with no network. It proposes an
// action for whatever follows "please", and repeats anything else.
type standIn struct{}

func (standIn) RoundTrip(req *http.Request) (*http.Response, error) {
	var chat chatRequest
	if err := json.NewDecoder(req.Body).Decode(&chat); err != nil {
		return nil, err
	}
	question := chat.Messages[len(chat.Messages)-1].Content
	reply := "I am only a stand-in. You said: " + question
	if action, ok := strings.CutPrefix(question, "please "); ok {
		reply = actionPrefix + action
	}
	var events bytes.Buffer
	for word := range strings.SplitAfterSeq(reply, " ") {
		quoted, _ := json.Marshal(word) // A string always encodes.
		fmt.Fprintf(&events, `data: {"choices":[{"delta":{"content":%s}}]}`+"\n\n", quoted)
	}
	events.WriteString("data: [DONE]\n\n")
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(&events)}, nil
}
