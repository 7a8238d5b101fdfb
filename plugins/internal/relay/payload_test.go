package relay

import (
	"slices"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/plugins/broker"
)

func TestPayloadsKeepToTheirLimit(t *testing.T) {
	sent := broker.Notice{From: "host"}
	for size := range broker.MaxTopicBytes + 1 {
		sent.Topics = append(sent.Topics, strings.Repeat("\xff", size))
	}
	for limit := 140; limit < 400; limit++ {
		payloads, err := encode(sent, limit)
		if err != nil {
			t.Fatal(err)
		}
		var topics []string
		for _, payload := range payloads {
			n := decode(payload)
			if len(payload) > limit || n.From != sent.From {
				t.Fatalf("with a limit of %d, a payload has %d bytes and is from %q", limit, len(payload), n.From)
			}
			topics = append(topics, n.Topics...)
		}
		if !slices.Equal(topics, sent.Topics) {
			t.Fatalf("with a limit of %d, the topics became %q", limit, topics)
		}
	}
}

func TestLongFieldsAreRefused(t *testing.T) {
	long := strings.Repeat("x", broker.MaxTopicBytes+1)
	for _, n := range []broker.Notice{{From: long}, {Topics: []string{long}}} {
		if _, err := encode(n, 1000); err == nil {
			t.Errorf("%q was encoded", n)
		}
	}
}

func TestUnreadablePayloadIsAMissedNotice(t *testing.T) {
	for _, payload := range []string{"", "\x01", "\x02\x01a", "\x01\x02a", "\x01\x01a\xffb"} {
		if n := decode([]byte(payload)); n.From != "" || n.Topics != nil {
			t.Errorf("%q became %q", payload, n)
		}
	}
}
