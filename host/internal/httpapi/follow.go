package httpapi

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/reprise-engine/reprise/host/internal/mail"
	"github.com/reprise-engine/reprise/host/internal/problem"
)

const (
	// keepAliveEvery keeps proxies from closing a quiet stream.
	keepAliveEvery = 15 * time.Second
	// readerPatience is how long a reader that has stopped reading is waited for.
	readerPatience = time.Minute
)

// follow sends an output stream as server-sent events.
func follow(c *call) (reply, error) {
	text := cmp.Or(c.Header.Get("Last-Event-ID"), c.query.Get("after"), "0")
	offset, err := strconv.ParseInt(text, 10, 63)
	if err != nil || offset < 0 {
		return reply{}, problem.Field("after", "is %q: it must be an offset, 0 or more", text)
	}
	if err := c.engine.Limits.CheckName("stream_name", c.name); err != nil {
		return reply{}, err
	}
	chunks, ended, err := c.engine.Chunks(c.Context(), c.Address, c.name, offset, 0)
	if err != nil {
		return reply{}, err
	}
	c.writer.Header().Set("Content-Type", "text/event-stream")
	c.writer.Header().Set("Cache-Control", "no-store")
	connection := http.NewResponseController(c.writer)
	// The server's time-outs are for requests that end. Not every writer has any.
	_ = connection.SetReadDeadline(time.Time{})
	// After an error the stream just stops, and the reader connects again.
	for err == nil {
		events := []byte(":\n\n")
		for _, chunk := range chunks {
			offset = chunk.Position
			events = appendEvent(events, "id: "+strconv.FormatInt(offset, 10), chunkView(chunk))
		}
		if ended != "" {
			events = appendEvent(events, "event: end", object{"status": ended})
		}
		_ = connection.SetWriteDeadline(time.Now().Add(readerPatience))
		if _, err = c.writer.Write(events); err != nil || connection.Flush() != nil || ended != "" || c.engine.IsStopping() {
			break
		}
		chunks, ended, err = c.engine.Chunks(c.Context(), c.Address, c.name, offset, keepAliveEvery)
	}
	return reply{}, nil
}

func chunkView(m *mail.Message) object {
	view := object{
		"offset": m.Position, "payload": m.Value(), "sent_at": timestamp(m.SentAtUS),
		"run_id": m.Source.RunID, "step": m.Source.Step,
	}
	if m.Source.Attempt != 0 {
		view["attempt"] = m.Source.Attempt
	}
	return view
}

func appendEvent(events []byte, field string, data object) []byte {
	line, _ := data.encode() // Its payload was checked when it was stored.
	return fmt.Appendf(events, "%s\ndata: %s\n", field, line)
}
