package httpcall

import (
	"io"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/reprise-engine/reprise/host/internal/budget"
)

// stallAfter is how long a client may move less than budget.SmallBytes while other requests wait for memory.
const stallAfter = 2 * time.Second

// watchForStall cuts a large transfer, through its deadline, if that stands still while other requests
// need the memory which it holds. The caller sets moved after each piece, and must call stop.
func (c *Call) watchForStall(setDeadline func(time.Time) error) (moved *atomic.Bool, stop func()) {
	moved, ended := new(atomic.Bool), make(chan struct{})
	go func() {
		ticks := time.NewTicker(stallAfter)
		defer ticks.Stop()
		for {
			select {
			case <-ended:
				return
			case <-ticks.C:
			}
			if !moved.Swap(false) && c.Engine.Budget.Usage().Waiting[budget.Requests] > 0 {
				_ = setDeadline(time.Now()) // Not every writer has deadlines.
			}
		}
	}()
	// The send waits for the goroutine, which must not touch the connection once the handler has returned.
	return moved, func() { ended <- struct{}{} }
}

// Out returns the writer for a reply's body. The request pays for each large write until the client has taken it.
func (c *Call) Out() io.Writer { return bodyWriter{c} }

type bodyWriter struct{ *Call }

func (w bodyWriter) Write(body []byte) (written int, err error) {
	account, size := budget.Of(w.Context()), int64(len(body))
	// A small write can stall too, with a page behind it.
	if size <= budget.SmallBytes && !account.HasPage() {
		return w.Writer.Write(body)
	}
	account.Add(size)
	defer account.Add(-size)
	moved, stop := w.watchForStall(http.NewResponseController(w.Writer).SetWriteDeadline)
	defer stop()
	for piece := range slices.Chunk(body, budget.SmallBytes) {
		n, err := w.Writer.Write(piece)
		if written += n; err != nil {
			return written, err
		}
		moved.Store(true)
	}
	return written, nil
}
