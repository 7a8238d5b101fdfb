package guest

import (
	"cmp"
	"context"
	"io"

	"github.com/reprise-engine/reprise/sdk/internal/codec"
	"github.com/reprise-engine/reprise/wasm/abi"
)

// An httpExchange is one request that the host holds open, and its response's body.
type httpExchange struct {
	attempt   *Attempt
	request   abi.Step
	step      *Step // the request, or the latest read
	unwatch   func() bool
	unread    []byte
	err       error // why the exchange ended; nil while it is open
	errClosed error
}

// sendHTTP has the host make a request, and returns once the response's head has come. Reading the
// response after closing it gives errClosed.
//
// Package net/http calls it, as wasm/build/overlay/http.go.tmpl declares it. The signature names no type
// of net/http, which every module would then carry, and must not change: projects keep their copy of the SDK.
func sendHTTP(ctx context.Context, method, url string, header map[string][]string, body io.Reader, errClosed error) (
	status int, replyHeader map[string][]string, length int64, reply io.ReadCloser, err error,
) {
	// The attempt is fixed before the body is read, which may outlast it.
	attempt, err := LiveAttempt(ctx, "HTTP")
	var data []byte
	if err == nil && body != nil {
		data, err = io.ReadAll(body)
	}
	if err = cmp.Or(err, attempt.Err(), ctx.Err()); err != nil {
		return 0, nil, 0, nil, err
	}
	step, err := StartStep(abi.FuncHTTPRequest, &abi.HTTPRequest{Method: method, URL: url, Header: header}, data)
	if err != nil {
		return 0, nil, 0, nil, err
	}
	x := &httpExchange{attempt: attempt, request: abi.Step{Step: step.ID}, step: step, errClosed: errClosed}
	x.unwatch = context.AfterFunc(ctx, func() { x.end(ctx.Err()) })

	var head abi.HTTPResponse
	result, err := x.wait()
	if err == nil {
		err = codec.Unmarshal(result, &head)
	}
	if err != nil {
		x.end(err)
		return 0, nil, 0, nil, err
	}
	return head.Status, head.Header, head.ContentLength, x, nil
}

func (x *httpExchange) wait() ([]byte, error) {
	step := x.step
	<-step.Done
	return step.Result, step.Err
}

// end frees the host's side, and wakes a goroutine that waits for it.
func (x *httpExchange) end(reason error) {
	if x.err != nil {
		return
	}
	x.err, x.unread = reason, nil
	x.unwatch()
	x.step.Settle(nil, reason)
	// After the attempt, the step's number may belong to another's request.
	if x.attempt.Err() == nil {
		// The host may have ended the exchange itself, which is as good.
		_, _ = Call(abi.FuncHTTPClose, &x.request, nil)
	}
}

func (x *httpExchange) Read(p []byte) (int, error) {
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

func (x *httpExchange) fetch() error {
	if err := x.attempt.Err(); err != nil {
		return err
	}
	step, err := StartStep(abi.FuncHTTPRead, &x.request, nil)
	if err != nil {
		return err
	}
	x.step = step
	if x.unread, err = x.wait(); err == nil && len(x.unread) == 0 {
		return io.EOF
	}
	return err
}

func (x *httpExchange) Close() error {
	x.end(x.errClosed)
	return nil
}
