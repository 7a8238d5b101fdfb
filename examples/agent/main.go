// Agent is a conversation with a language model that can go on for months. It
// streams each reply, and asks for approval before it acts.
//
// With no input it answers one sample question and ends:
//
//	reprise run ./examples/agent
//
// To talk to it, with `reprise serve` running:
//
//	reprise deploy ./examples/agent
//	reprise start agent --id chat --input '{"idle_seconds": 3600}'
//	reprise follow chat reply &
//	reprise send chat user --input '"please water the plants"'
//	reprise update chat approve --input true
//	reprise query chat transcript
//	reprise send chat user --input '"bye"'
//
// The model is a stand-in, unless the deploy names an OpenAI-compatible server:
//
//	reprise deploy ./examples/agent --allow-http localhost:11434 \
//		--env MODEL_URL=http://localhost:11434/v1 --env MODEL=llama3.2
//
// If that needs a key, set the secret MODEL_KEY and add --secret MODEL_KEY.
package main

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/reprise-engine/reprise/sdk/workflow"
)

// Conversation is the workflow's input, and all that one run hands to the next.
type Conversation struct {
	// IdleSeconds is how long it waits for a message or an approval.
	IdleSeconds int    `json:"idle_seconds"`
	Transcript  []Turn `json:"transcript"`
}

// Turn is what one side said.
type Turn struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

const (
	// Short runs replay quickly, and a short transcript fits the model and a payload.
	messagesPerRun = 10
	turnsKept      = 100
)

var (
	inbox = workflow.Inbox[string]("user")
	// act plays a tool. A real one would pass activity.Key on, to act only once.
	act = workflow.Activity("act", func(_ context.Context, action string) (string, error) { return "Done: " + action, nil })
)

func init() { workflow.Register("agent", converse) }
func main() {}

type agent struct {
	Conversation
	// proposed is the action that waits for a decision, if any.
	proposed string
	approved bool
}

func converse(ctx context.Context, c Conversation) ([]Turn, error) {
	a := &agent{Conversation: c}
	workflow.OnQuery("transcript", func(struct{}) ([]Turn, error) { return a.Transcript, nil })
	workflow.OnUpdate("approve", a.decide, a.canDecide)

	if a.IdleSeconds <= 0 {
		err := a.answer(ctx, "What is a durable workflow?")
		return a.Transcript, err
	}
	for range messagesPerRun {
		waiting, stop := a.untilIdle(ctx)
		m, err := inbox.Receive(waiting)
		stop()
		switch {
		case errors.Is(err, context.DeadlineExceeded) || m.Payload == "bye":
			return a.Transcript, nil
		case err != nil && m.ID == "":
			return nil, err
		case err != nil:
			workflow.Logger().Warn("skipped a message", "error", err)
		default:
			if err := a.answer(ctx, m.Payload); err != nil {
				return nil, err
			}
		}
	}
	a.Transcript = a.Transcript[max(len(a.Transcript)-turnsKept, 0):]
	return nil, workflow.ContinueAsNew(a.Conversation)
}

func (a *agent) answer(ctx context.Context, question string) error {
	a.Transcript = append(a.Transcript, Turn{"user", question})
	reply, err := model.Run(ctx, a.Transcript)
	if err != nil {
		return err
	}
	a.Transcript = append(a.Transcript, Turn{"assistant", reply})
	action, ok := strings.CutPrefix(reply, actionPrefix)
	if !ok {
		return nil
	}

	a.proposed, a.approved = action, false
	waiting, stop := a.untilIdle(ctx)
	defer stop()
	if err := workflow.Await(waiting, func() bool { return a.proposed == "" }); errors.Is(err, context.Canceled) {
		return err
	}
	a.proposed = ""
	outcome := "Not approved: " + action
	if a.approved {
		if outcome, err = act.Run(ctx, action); err != nil {
			return err
		}
	}
	a.Transcript = append(a.Transcript, Turn{"system", outcome})
	return nil
}

// canDecide keeps a decision that comes at the wrong time out of the history.
func (a *agent) canDecide(bool) error {
	if a.proposed == "" {
		return errors.New("no action is waiting for approval")
	}
	return nil
}

// decide returns the action that was decided on.
func (a *agent) decide(_ context.Context, approved bool) (action string, _ error) {
	action, a.proposed, a.approved = a.proposed, "", approved
	return action, nil
}

func (a *agent) untilIdle(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, time.Duration(a.IdleSeconds)*time.Second)
}
