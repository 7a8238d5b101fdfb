package replay

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

// ErrNoInbox ends a read that looks at the inbox as of a past event.
var ErrNoInbox = errors.New("the code looks at its inbox, which is known only as of the last event")

// maxOfflineCommandBytes stands in for a host's limits on commands.
const maxOfflineCommandBytes = 256 << 20

// offlineHost answers commands that history does not have, from an export's inbox.
type offlineHost struct {
	run *history.Export
	// past means that the guest has not seen the whole history.
	past     bool
	consumed map[int]bool
	bytes    int64
}

func (h *offlineHost) Command(command *history.Event) error {
	if h.bytes += command.Size(); h.bytes > maxOfflineCommandBytes {
		return fmt.Errorf("the code makes over %d bytes of commands in answer to one event", maxOfflineCommandBytes)
	}
	if m := command.Message; m != nil {
		m.ID, m.From = fmt.Sprintf("%s-%d", h.run.RunID, command.Step), h.run.WorkflowID
	}
	if !command.Type.ReadsInbox() {
		return nil
	}
	if h.past {
		return ErrNoInbox
	}
	var found [][]byte
	for i, text := range h.run.Inbox {
		var message abi.Envelope
		if json.Unmarshal(text, &message) != nil || message.Stream != command.Name || h.consumed[i] {
			continue
		}
		if command.Type == history.MessagesReceived {
			h.consumed[i] = true
		}
		if found = append(found, text); int64(len(found)) == command.Limit && command.Type != history.MessagesCounted {
			break
		}
	}
	if command.Count = int64(len(found)); command.Type != history.MessagesCounted {
		command.Payload = history.JSONPayload(slices.Concat([]byte("["), bytes.Join(found, []byte(",")), []byte("]")))
	}
	return nil
}
