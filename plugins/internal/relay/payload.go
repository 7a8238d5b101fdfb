package relay

import (
	"fmt"
	"slices"

	"github.com/reprise-engine/reprise/plugins/broker"
)

// A payload is this byte, then the sender and each topic, each after a byte with its length.
const format = 1

// encode splits a notice into payloads of at most limit bytes, each a notice by itself.
func encode(n broker.Notice, limit int) ([][]byte, error) {
	if len(n.From) > broker.MaxTopicBytes {
		return nil, fmt.Errorf("the sender's name has %d bytes, and the limit is %d", len(n.From), broker.MaxTopicBytes)
	}
	head := appendField([]byte{format}, n.From)
	var payloads [][]byte
	payload := slices.Clone(head)
	for _, topic := range n.Topics {
		if len(topic) > broker.MaxTopicBytes {
			return nil, fmt.Errorf("a topic has %d bytes, and the limit is %d", len(topic), broker.MaxTopicBytes)
		}
		if len(payload)+1+len(topic) > limit {
			payloads, payload = append(payloads, payload), slices.Clone(head)
		}
		payload = appendField(payload, topic)
	}
	return append(payloads, payload), nil
}

func appendField(payload []byte, field string) []byte {
	return append(append(payload, byte(len(field))), field...)
}

// decode turns what it cannot read into the empty notice, since something has been missed.
func decode(payload []byte) broker.Notice {
	if len(payload) < 2 || payload[0] != format {
		return broker.Notice{}
	}
	var fields []string
	for rest := payload[1:]; len(rest) > 0; {
		end := 1 + int(rest[0])
		if end > len(rest) {
			return broker.Notice{}
		}
		fields, rest = append(fields, string(rest[1:end])), rest[end:]
	}
	return broker.Notice{From: fields[0], Topics: fields[1:]}
}
