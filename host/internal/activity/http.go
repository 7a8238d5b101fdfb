package activity

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"sync"

	"github.com/reprise-engine/reprise/wasm/abi"
)

const (
	maxOpenExchanges = 256
	// connectionBytes is about what the buffers and goroutines of a connection take.
	connectionBytes = 48 << 10
	usualHeadBytes  = 256
)

// exchanges are an attempt's HTTP requests. Each step waits for the network in
// a goroutine of its own, and reports to the attempt's goroutine through done.
type exchanges struct {
	open    map[int64]*exchange
	done    chan stepDone
	pending int
	// sentBytes counts the bodies of open requests, which the host holds.
	sentBytes int64
	running   sync.WaitGroup
	user      socketUser
}

type exchange struct {
	ctx       context.Context
	cancel    context.CancelFunc
	sentBytes int64
	// paidBytes is what the attempt's account has been charged for it.
	paidBytes int64
	hasRead   bool
	// body is set by the request's step and read by later ones, one at a time.
	body *responseBody
	// whole is set by the request's step if its result has all of the body.
	whole bool
	busy  bool
}

type stepDone struct {
	exchange *exchange
	step     int64
	result   []byte
	err      error
}

func parseRequest(fn abi.Func, head []byte) (abi.HTTPRequest, error) {
	if fn == abi.FuncHTTPSend {
		return abi.ParseHTTPRequest(head)
	}
	return abi.ParseHead[abi.HTTPRequest](fn, head)
}

func (a *attempt) httpRequest(fn abi.Func, head, body []byte) ([]byte, error) {
	spec, err := parseRequest(fn, head)
	if err != nil {
		return nil, err
	}
	x := &a.exchanges
	if len(x.open) >= maxOpenExchanges || x.sentBytes+int64(len(body)) > a.runner.limits.GuestMemoryBytes {
		return nil, limitError(fmt.Errorf("an attempt may have %d HTTP requests open, of %d bytes in all: close each response's body",
			maxOpenExchanges, a.runner.limits.GuestMemoryBytes))
	}
	e := &exchange{sentBytes: int64(len(body))}
	if err := a.payFor(e, connectionBytes+len(head)+len(body)); err != nil {
		return nil, err
	}
	defer func() {
		if !e.busy {
			a.account.Add(-e.paidBytes) // The request was refused.
		}
	}()
	request, err := http.NewRequest(spec.Method, spec.URL, bytes.NewReader(bytes.Clone(body)))
	if err != nil {
		return nil, abi.Invalid(fn, err.Error())
	}
	if u := request.URL; u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
		return nil, notAllowed("a request's URL must begin with http:// or https:// and a host")
	}
	transport := a.runner.transports.of(a.deployment.Reach(request.URL))
	if transport == nil {
		return nil, notAllowed("the deploy did not allow requests to %s://%s: deploy with --allow-http %[2]s", request.URL.Scheme, request.URL.Host)
	}
	for name, values := range spec.Header {
		name = http.CanonicalHeaderKey(name)
		request.Header[name] = append(request.Header[name], values...)
	}

	e.ctx, e.cancel = context.WithCancel(a.ctx)
	if x.open == nil {
		x.open, x.done = map[int64]*exchange{}, make(chan stepDone)
	}
	x.sentBytes += e.sentBytes
	x.open[a.guest.steps+1] = e
	return a.startStep(e, func() ([]byte, error) {
		if err := a.runner.sockets.take(e.ctx, &x.user); err != nil {
			return nil, err
		}
		// RoundTrip follows no redirect: the guest does, and each request is checked.
		response, err := transport.RoundTrip(request.WithContext(e.ctx))
		if err != nil {
			a.runner.sockets.giveBack(&x.user)
			return nil, err
		}
		release := func() {
			_ = response.Body.Close()
			a.runner.sockets.giveBack(&x.user)
		}
		head := abi.HTTPResponse{Status: response.StatusCode, Header: response.Header, ContentLength: response.ContentLength}
		if e.body, err = newResponseBody(response, spec.Decode); err == nil && fn == abi.FuncHTTPSend {
			head.Body, head.Whole = e.body.readEarly(&x.running)
		}
		if e.whole = head.Whole; e.whole {
			release()
		} else {
			context.AfterFunc(e.ctx, release)
		}
		switch {
		case err != nil:
			return nil, err
		case fn == abi.FuncHTTPSend:
			return head.AppendLines(make([]byte, 0, usualHeadBytes+len(head.Body))), nil
		default:
			return json.Marshal(head)
		}
	}), nil
}

func (a *attempt) httpRead(head []byte) ([]byte, error) {
	request, err := abi.ParseHead[abi.Step](abi.FuncHTTPRead, head)
	if err != nil {
		return nil, err
	}
	e := a.exchanges.open[request.Step]
	if e == nil || e.busy || e.body == nil {
		return nil, abi.Invalid(abi.FuncHTTPRead, "that step has no response that is ready to be read")
	}
	if !e.hasRead {
		if err := a.payFor(e, readChunkBytes+int(decoderBytes(e.body.reader))); err != nil {
			return nil, err
		}
		e.hasRead = true
	}
	return a.startStep(e, e.body.read), nil
}

func (a *attempt) httpClose(head []byte) error {
	request, err := abi.ParseHead[abi.Step](abi.FuncHTTPClose, head)
	a.closeExchange(request.Step)
	return err
}

func (a *attempt) closeExchange(request int64) {
	x := &a.exchanges
	if e := x.open[request]; e != nil {
		e.cancel()
		if e.busy {
			x.pending--
		}
		x.sentBytes -= e.sentBytes
		a.account.Add(-e.paidBytes)
		delete(x.open, request)
	}
}

// payFor waits until the attempt may hold so much more for an exchange.
func (a *attempt) payFor(e *exchange, bytes int) error {
	err := a.account.Take(a.ctx, int64(bytes))
	if err == nil {
		e.paidBytes += int64(bytes)
	}
	return err
}

// startStep runs work in the background, and returns the reply that names its step.
func (a *attempt) startStep(e *exchange, work func() ([]byte, error)) []byte {
	x := &a.exchanges
	a.guest.steps++
	done := stepDone{exchange: e, step: a.guest.steps}
	e.busy = true
	x.pending++
	x.running.Go(func() {
		done.result, done.err = work()
		select {
		case x.done <- done:
		case <-e.ctx.Done():
		}
	})
	return strconv.AppendInt(nil, a.guest.steps, 10)
}

// finishStep returns the event for a step, unless its exchange has been closed.
func (a *attempt) finishStep(done stepDone) (abi.Event, bool) {
	if done.exchange.ctx.Err() != nil {
		return abi.Event{}, false
	}
	done.exchange.busy = false
	a.exchanges.pending--
	if done.exchange.whole {
		a.closeExchange(done.step)
	}
	if done.err == nil {
		return abi.Event{Kind: abi.KindStepDone, Step: done.step, Body: done.result}, true
	}
	failure, refused := errors.AsType[*abi.Error](done.err)
	if !refused {
		failure = &abi.Error{Type: abi.ErrorHTTP, Message: done.err.Error()}
	}
	body, _ := json.Marshal(failure) // Strings always encode.
	return abi.Event{Kind: abi.KindStepFailed, Step: done.step, Body: body}, true
}

// wait returns once every step has seen that the attempt is over.
func (x *exchanges) wait() { x.running.Wait() }
