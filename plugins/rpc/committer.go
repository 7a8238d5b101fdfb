package rpc

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/reprise-engine/reprise/plugins/rpc/internal/pb"
	"github.com/reprise-engine/reprise/plugins/store"
)

// A message takes no further calls once it has this many, or this many bytes.
const (
	maxCoalescedCalls = 1024
	maxCoalescedBytes = 8 << 20
)

// A commitCall is the sender's until done is closed.
type commitCall struct {
	changes []*pb.Change
	bytes   int
	results []*pb.Result
	err     error
	done    chan struct{}
}

// A committer sends commits down one stream, a message at a time. The calls
// that arrive while a message is out share the next, and so its transaction.
type committer struct {
	supervisor *supervisor

	mu      sync.RWMutex // held for reading to send on queue, and for writing to close it
	closed  bool
	queue   chan *commitCall
	stopped chan struct{} // closed when the sender has ended

	// The sender's own: its stream, and the process that it leads to.
	stream grpc.BidiStreamingClient[pb.CommitRequest, pb.CommitReply]
	peer   *process
}

func startCommitter(s *supervisor) *committer {
	c := &committer{supervisor: s, queue: make(chan *commitCall, maxCoalescedCalls), stopped: make(chan struct{})}
	go c.run()
	return c
}

func (c *committer) commit(ctx context.Context, changes []store.Change) ([]store.Result, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	call := &commitCall{changes: convert[[]*pb.Change](changes), done: make(chan struct{})}
	call.bytes = proto.Size(&pb.CommitRequest{Changes: call.changes})
	// Too large a message would fail the calls that share it.
	if limit := maxMessageBytes - maxCoalescedBytes; call.bytes > limit {
		return nil, fmt.Errorf("the commit has %d bytes, and the limit is %d", call.bytes, limit)
	}
	if err := c.enqueue(ctx, call); err != nil {
		return nil, err
	}
	select {
	case <-call.done:
		return convert[[]store.Result](call.results), call.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (c *committer) enqueue(ctx context.Context, call *commitCall) error {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if c.closed {
		return errors.New("the store is closed")
	}
	select {
	case c.queue <- call:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (c *committer) run() {
	defer close(c.stopped)
	answered := 0
	for first := range c.queue {
		// Callers that the last reply woke get a chance to join a small message. A larger one
		// goes at once, so that the store is at work while they are.
		if answered > 1 && len(c.queue) < answered/4 {
			runtime.Gosched()
		}
		calls := []*commitCall{first}
		for bytes := first.bytes; bytes < maxCoalescedBytes && len(calls) < maxCoalescedCalls && len(c.queue) > 0; {
			call := <-c.queue
			calls, bytes = append(calls, call), bytes+call.bytes
		}
		var req pb.CommitRequest
		for _, call := range calls {
			req.Changes = append(req.Changes, call.changes...)
		}
		results, err := c.exchange(&req)
		answered = len(calls)
		for _, call := range calls {
			if call.err = err; err == nil {
				call.results, results = results[:len(call.changes)], results[len(call.changes):]
			}
			close(call.done)
		}
	}
}

// exchange returns a result for each of the request's changes, or an error.
func (c *committer) exchange(req *pb.CommitRequest) ([]*pb.Result, error) {
	p, err := c.supervisor.current()
	if err != nil {
		return nil, err
	}
	p.watchdog.begin(string(commitStream))
	reply, err := c.roundTrip(p, req)
	p.watchdog.end(string(commitStream), err)
	if err != nil {
		c.peer = nil
		return nil, storeKind.lost(err.Error())
	}
	switch f := reply.GetFailure(); {
	case f.GetUnavailable():
		return nil, &unavailableError{p.censor.Replace(string(f.GetText())), store.ErrUnavailable}
	case f != nil:
		return nil, errors.New(p.censor.Replace(string(f.GetText())))
	case len(reply.GetResults()) != len(req.Changes):
		return nil, fmt.Errorf("the store plugin gave %d results for %d changes", len(reply.GetResults()), len(req.Changes))
	}
	return reply.GetResults(), nil
}

func (c *committer) roundTrip(p *process, req *pb.CommitRequest) (*pb.CommitReply, error) {
	if c.peer != p {
		// The stream ends with the process's connection.
		stream, err := commitStream.open(context.Background(), p.conn)
		if err != nil {
			return nil, err
		}
		c.stream, c.peer = stream, p
	}
	// A failed send ends the stream, and Recv then says why.
	_ = c.stream.Send(req)
	return c.stream.Recv()
}

// close refuses new calls and waits for those in flight, but not for ever: a
// plugin that hangs is about to be killed, which ends them.
func (c *committer) close() {
	go func() {
		c.mu.Lock() // may wait for a caller that waits for room in the queue
		defer c.mu.Unlock()
		if !c.closed {
			c.closed = true
			close(c.queue)
		}
	}()
	select {
	case <-c.stopped:
	case <-time.After(closeTimeout):
	}
}

// wait returns once the sender has ended.
func (c *committer) wait() { <-c.stopped }
