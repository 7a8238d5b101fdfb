package guest

import (
	"cmp"
	"context"
	"io"
	"maps"
	"strconv"

	"github.com/reprise-engine/reprise/wasm/abi"
)

// An httpExchange is one request, and its response's body.
type httpExchange struct {
	attempt *Attempt
	ctx     context.Context
	request *Step
	step    *Step // the request, or the latest read
	// stepHead names the request to the host. It is made when it is first needed.
	stepHead Head
	unwatch  func() bool // nil unless the host holds the response open
	unread   []byte
	// whole means that the body came with the head, and the host holds nothing more.
	whole     bool
	err       error // why the exchange ended; nil while it is open
	errClosed error
}

// requestHead is the room for each request's head in turn. The host has copied it when the call returns.
var requestHead Head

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
	if agents, set := header["User-Agent"]; set && len(agents) == 0 {
		// This asks for no User-Agent, as an empty one does, but would have no line.
		header = maps.Clone(header)
		header["User-Agent"] = []string{""}
	}
	requestHead.encoded = (&abi.HTTPRequest{Method: method, URL: url, Header: header}).AppendLines(requestHead.encoded[:0])
	step, err := StartStep(abi.FuncHTTPSend, &requestHead, data)
	if err != nil {
		return 0, nil, 0, nil, err
	}
	x := &httpExchange{attempt: attempt, ctx: ctx, request: step, step: step, errClosed: errClosed}
	head, err := x.waitForHead()
	if err != nil {
		x.end(err)
		return 0, nil, 0, nil, err
	}
	if x.unread, x.whole = head.Body, head.Whole; !x.whole {
		x.unwatch = context.AfterFunc(ctx, func() { x.end(ctx.Err()) })
	}
	return head.Status, head.Header, head.ContentLength, x, nil
}

func (x *httpExchange) waitForHead() (abi.HTTPResponse, error) {
	select {
	case <-x.request.Done:
	case <-x.ctx.Done():
		x.request.Settle(nil, x.ctx.Err())
	}
	if x.request.Err != nil {
		return abi.HTTPResponse{}, x.request.Err
	}
	return abi.ParseHTTPResponse(x.request.Result)
}

func (x *httpExchange) head() *Head {
	if x.stepHead.encoded == nil {
		x.stepHead.encoded = append(strconv.AppendInt([]byte(`{"step":`), x.request.ID, 10), '}')
	}
	return &x.stepHead
}

// end frees the host's side, and wakes a goroutine that waits for it.
func (x *httpExchange) end(reason error) {
	if x.err != nil {
		return
	}
	x.err, x.unread = reason, nil
	if x.unwatch != nil {
		x.unwatch()
		x.step.Settle(nil, reason)
	}
	// After the attempt, the step's number may belong to another's request.
	if !x.whole && x.attempt.Err() == nil {
		// The host may have ended the exchange itself, which is as good.
		_, _ = Call(abi.FuncHTTPClose, x.head(), nil)
	}
}

func (x *httpExchange) Read(p []byte) (int, error) {
	if x.whole && x.ctx.Err() != nil {
		x.end(x.ctx.Err())
	}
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
	if x.whole {
		return io.EOF
	}
	if err := x.attempt.Err(); err != nil {
		return err
	}
	step, err := StartStep(abi.FuncHTTPRead, x.head(), nil)
	if err != nil {
		return err
	}
	x.step = step
	<-step.Done
	if x.unread = step.Result; step.Err == nil && len(x.unread) == 0 {
		return io.EOF
	}
	return step.Err
}

func (x *httpExchange) Close() error {
	x.end(x.errClosed)
	return nil
}
