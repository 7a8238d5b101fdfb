package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/reprise-engine/reprise/sdk/workflow"
)

var (
	kept     workflow.OutboxStream[string]
	numbered int
)

func inbox(s statement) workflow.InboxStream[string] { return workflow.Inbox[string](s.words[0]) }

func init() {
	// send TARGET STREAM TEXT
	verbs["send"] = func(_ *player, s statement) error {
		var options []workflow.SendOption
		if key := s.options["key"]; key != "" {
			options = append(options, workflow.Key(key))
		}
		if life := s.options["life"]; life != "" {
			options = append(options, workflow.ExpiresAt(time.Now().Add(duration(life))))
		}
		_, err := workflow.Outbox[string](s.words[1]).Send(s.words[0], s.words[2], options...)
		return err
	}
	// refer TARGET STREAM sends a reference to the last word of the trace, and pass sends that word.
	verbs["pass"] = func(_ *player, s statement) error {
		_, err := workflow.Outbox[string](s.words[1]).Send(s.words[0], trace[len(trace)-1])
		return err
	}
	verbs["refer"] = func(_ *player, s statement) error {
		_, err := workflow.Outbox[string](s.words[1]).SendReference(s.words[0], "ref:"+trace[len(trace)-1])
		return err
	}
	verbs["keep"] = func(_ *player, s statement) error { //nolint:unparam // All verbs have one type.
		kept = workflow.Outbox[string](s.words[0])
		return nil
	}
	verbs["send-kept"] = func(_ *player, s statement) error {
		_, err := kept.Send(s.words[0], s.words[1])
		return err
	}
	verbs["publish"] = func(_ *player, s statement) error {
		_, err := workflow.Outbox[string](s.words[0]).Publish(s.words[1])
		return err
	}
	verbs["receive"] = func(p *player, s statement) error {
		m, err := inbox(s).Receive(p.ctx)
		return p.note(m.Payload, err)
	}
	verbs["ready"] = func(p *player, s statement) error {
		<-inbox(s).Ready()
		return p.note("ready", nil)
	}
	verbs["take"] = func(p *player, s statement) error { return p.note(listed(inbox(s).TryReceive(s.number(1)))) }
	verbs["peek"] = func(p *player, s statement) error { return p.note(listed(inbox(s).Peek(s.number(1)))) }
	verbs["count"] = func(p *player, s statement) error {
		count, err := inbox(s).Pending()
		return p.note(strconv.Itoa(count), err)
	}
	// send-next TARGET STREAM sends 1, 2, 3 and so on, and receive-next STREAM insists on them.
	verbs["send-next"] = func(_ *player, s statement) error {
		numbered++
		_, err := workflow.Outbox[int](s.words[1]).Send(s.words[0], numbered)
		return err
	}
	verbs["receive-next"] = func(p *player, s statement) error {
		m, err := workflow.Inbox[int](s.words[0]).Receive(p.ctx)
		if numbered++; err == nil && m.Payload != numbered {
			return fmt.Errorf("received %d in place of %d", m.Payload, numbered)
		}
		return err
	}
}

func listed(messages []workflow.Message[string], err error) (string, error) {
	var payloads []string
	for _, m := range messages {
		payloads = append(payloads, m.Payload)
	}
	return "[" + strings.Join(payloads, ",") + "]", err
}
