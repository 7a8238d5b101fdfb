package client

import (
	"bufio"
	"context"
	"encoding/json"
	"iter"
	"net/http"
	"strconv"
)

// Follow yields the chunks of an output stream that come after an offset, which is
// 0 for all of them, until the workflow has closed. It waits out a lost connection
// as [Workflow.Result] does, and neither skips nor repeats a chunk. An error is the
// last thing that it yields.
func (w *Workflow) Follow(ctx context.Context, stream string, after int64) iter.Seq2[Chunk, error] {
	return func(yield func(Chunk, error) bool) {
		f := follower{client: w.client, offset: after, yield: yield}
		stream, err := segment("the stream's name", stream)
		if err == nil {
			f.path, err = w.unpinned().path("/streams/" + stream)
		}
		for err == nil && !f.done {
			r := &request{method: http.MethodGet, path: f.path + "?after=" + strconv.FormatInt(f.offset, 10), patient: true}
			err = f.client.retry(ctx, r, func() error { return f.read(ctx, r) })
		}
		if err != nil {
			yield(Chunk{}, err)
		}
	}
}

type follower struct {
	client *Client
	path   string
	offset int64
	yield  func(Chunk, error) bool
	// done is set at the end of the stream, or once the caller wants no more.
	done bool
}

// read yields the chunks of one connection. Losing one that brought chunks is no
// error, because the next needs a new request and no pause.
func (f *follower) read(ctx context.Context, r *request) error {
	resp, err := f.client.open(ctx, r)
	if err != nil {
		return err
	}
	defer func() { _ = resp.Body.Close() }() // It is only read.
	if err := checkEventStream(resp); err != nil {
		return f.client.foreignReply(err)
	}
	for lines, began := bufio.NewReader(resp.Body), f.offset; !f.done; {
		name, data, err := readEvent(lines)
		switch {
		case err != nil && f.offset > began && f.client.retryFor >= 0:
			return nil
		case err != nil:
			return f.client.connectionFailure(ctx, err)
		case name == "end":
			f.done = true
		case name == "":
			var chunk Chunk
			if err := json.Unmarshal(data, &chunk); err != nil {
				return f.client.foreignReply(err)
			}
			f.offset, f.done = chunk.Offset, !f.yield(chunk, nil)
		}
	}
	return nil
}
