package activityhttp

import (
	"cmp"
	"context"
	"io"
	"net/http"

	"github.com/reprise-engine/reprise/sdk/internal/guest"
	"github.com/reprise-engine/reprise/wasm/abi"
)

// An exchange is one request that the host holds open, and its response's body.
type exchange struct {
	attempt *guest.Attempt
	request abi.Step
	step    *guest.Step // the request, or the latest read
	unwatch func() bool
	unread  []byte
	err     error // why the exchange ended; nil while it is open
}

func begin(ctx context.Context, attempt *guest.Attempt, head *abi.HTTPRequest, body []byte) (*exchange, error) {
	if err := cmp.Or(attempt.Err(), ctx.Err()); err != nil {
		return nil, err
	}
	step, err := guest.StartStep(abi.FuncHTTPRequest, head, body)
	if err != nil {
		return nil, err
	}
	x := &exchange{attempt: attempt, request: abi.Step{Step: step.ID}, step: step}
	x.unwatch = context.AfterFunc(ctx, func() { x.end(ctx.Err()) })
	return x, nil
}

func (x *exchange) wait() ([]byte, error) {
	step := x.step
	<-step.Done
	return step.Result, step.Err
}

// end frees the host's side, and wakes a goroutine that waits for it.
func (x *exchange) end(reason error) {
	if x.err != nil {
		return
	}
	x.err, x.unread = reason, nil
	x.unwatch()
	x.step.Settle(nil, reason)
	// After the attempt, the step's number may belong to another's request.
	if x.attempt.Err() == nil {
		// The host may have ended the exchange itself, which is as good.
		_, _ = guest.Call(abi.FuncHTTPClose, &x.request, nil)
	}
}

func (x *exchange) Read(p []byte) (int, error) {
	if len(x.unread) == 0 && x.err == nil && len(p) > 0 {
		if err := x.fetch(); err != nil {
			x.end(err)
		}
	}
	if x.err != nil {
		return 0, x.err
	}
	n := copy(p, x.unread)
	x.unread = x.unread[n:]
	return n, nil
}

func (x *exchange) fetch() error {
	if err := x.attempt.Err(); err != nil {
		return err
	}
	step, err := guest.StartStep(abi.FuncHTTPRead, &x.request, nil)
	if err != nil {
		return err
	}
	x.step = step
	if x.unread, err = x.wait(); err == nil && len(x.unread) == 0 {
		return io.EOF
	}
	return err
}

func (x *exchange) Close() error {
	x.end(http.ErrBodyReadAfterClose)
	return nil
}
