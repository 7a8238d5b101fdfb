package main

import (
	"context"
	"strings"
	"time"

	"github.com/reprise-engine/reprise/sdk/activity"
	"github.com/reprise-engine/reprise/sdk/workflow"
)

// The heartbeat keeps it from running ahead, so that faults meet its lease.
var exclaim = workflow.Activity("exclaim", func(ctx context.Context, word string) (string, error) {
	return word + "!", activity.Heartbeat(ctx, nil)
})

func init() { workflow.Register("chore", chore) }

// chore takes a word from its input, a signal and a message, and passes each through an activity.
func chore(ctx context.Context, first string) (string, error) {
	signalled := ""
	workflow.OnQuery("word", func(struct{}) (string, error) { return signalled, nil })
	go func() { signalled = <-workflow.Signal[string]("word") }()
	first, err := exclaim.Run(ctx, first)
	if err != nil {
		return "", err
	}
	time.Sleep(10 * time.Millisecond)
	message, err := workflow.Inbox[string]("words").Receive(ctx)
	words := []string{first, signalled, message.Payload}
	for i := 1; i < len(words) && err == nil; i++ {
		words[i], err = exclaim.Run(ctx, words[i])
	}
	return strings.Join(words, " "), err
}
