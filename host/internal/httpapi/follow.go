package httpapi

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/reprise-engine/reprise/host/internal/budget"
	"github.com/reprise-engine/reprise/host/internal/httpcall"
	"github.com/reprise-engine/reprise/host/internal/mail"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/sdk/api"
)

const (
	// keepAliveEvery keeps proxies from closing a quiet stream.
	keepAliveEvery = 15 * time.Second
	// writeTimeout is how long a reader that has stopped reading is waited for.
	writeTimeout = time.Minute
)

// follow sends an output stream as server-sent events.
func follow(c *call) error {
	text := cmp.Or(c.Header.Get("Last-Event-ID"), c.Query.Get("after"), "0")
	offset, err := strconv.ParseInt(text, 10, 63)
	if err != nil || offset < 0 {
		return problem.Field("after", "is %q: it must be an offset, 0 or more", text)
	}
	if err := c.Engine.Limits.CheckName("stream_name", c.Name); err != nil {
		return err
	}
	chunks, ended, err := c.Engine.Chunks(c.Context(), c.Address, c.Name, offset, 0)
	if err != nil {
		return err
	}
	c.Writer.Header().Set("Content-Type", "text/event-stream")
	c.Writer.Header().Set("Cache-Control", "no-store")
	connection := http.NewResponseController(c.Writer)
	// The server's time-outs are for requests that end. Not every writer has any.
	_ = connection.SetReadDeadline(time.Time{})
	// After an error the stream just stops, and the reader connects again.
	for err == nil {
		events := []byte(":\n\n")
		for _, chunk := range chunks {
			offset = chunk.Position
			data, _ := httpcall.Encode(chunkView(chunk)) // Its payload was checked when it was stored.
			events = fmt.Appendf(events, "id: %d\ndata: %s\n\n", offset, data)
		}
		if ended != "" {
			events = fmt.Appendf(events, "event: end\ndata: {\"status\":%q}\n\n", ended)
		}
		_ = connection.SetWriteDeadline(time.Now().Add(writeTimeout))
		// A reader that has stopped holds only these few events.
		budget.Of(c.Context()).DropPage()
		_, err = c.Out().Write(events)
		if err != nil || connection.Flush() != nil || ended != "" || c.Engine.IsStopping() {
			break
		}
		chunks, ended, err = c.Engine.Chunks(c.Context(), c.Address, c.Name, offset, keepAliveEvery)
	}
	return nil
}

func chunkView(m *mail.Message) *api.Chunk {
	return &api.Chunk{
		Offset: m.Position, Payload: m.Value(), SentAt: httpcall.Time(m.SentAtUS),
		RunID: m.Source.RunID, Step: m.Source.Step, Attempt: m.Source.Attempt,
	}
}
