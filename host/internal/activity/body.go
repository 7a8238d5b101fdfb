package activity

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"sync"
	"time"
)

const (
	readChunkBytes = 64 << 10
	// earlyBytes is the most that comes with a head. It is the size of a connection's buffer.
	earlyBytes = 4 << 10
	// earlyWait is how long a head waits for the first bytes of its body.
	earlyWait = time.Millisecond
)

// responseBody is read in chunks, by one step at a time.
type responseBody struct {
	reader io.Reader
	// length is -1 if it is not known.
	length int64
	buffer []byte
	// late gives the early read if the head did not take it.
	late chan chunk
}

type chunk struct {
	data []byte
	err  error
}

func newResponseBody(response *http.Response, decode bool) (*responseBody, error) {
	b := &responseBody{reader: response.Body, length: response.ContentLength}
	if decode {
		var err error
		if b.reader, err = decodedBody(response); err != nil {
			return nil, err
		}
	}
	if decoderBytes(b.reader) > 0 {
		b.length = -1
	}
	return b, nil
}

// readEarly returns the start of a body that may be small, if that has come already.
func (b *responseBody) readEarly(running *sync.WaitGroup) (data []byte, whole bool) {
	// A decoder's memory is paid for at the guest's first read.
	if b.length == 0 || b.length > earlyBytes || decoderBytes(b.reader) > 0 {
		return nil, b.length == 0
	}
	early := make(chan chunk, 1)
	running.Go(func() { early <- b.readInto(b.newBuffer(earlyBytes)) })
	timer := time.NewTimer(earlyWait)
	defer timer.Stop()
	select {
	case c := <-early:
		if whole = errors.Is(c.err, io.EOF) || int64(len(c.data)) == b.length; whole || len(c.data) > 0 {
			return c.data, whole
		}
		early <- c // A failure is for the guest's first read.
	case <-timer.C:
	}
	b.late = early
	return nil, false
}

// read waits for the next bytes, which are none at the end.
func (b *responseBody) read() ([]byte, error) {
	var c chunk
	if b.late != nil {
		c, b.late = <-b.late, nil
	} else {
		if b.buffer == nil {
			b.buffer = b.newBuffer(readChunkBytes)
		}
		c = b.readInto(b.buffer)
	}
	// A body gives its error again at the next read.
	if len(c.data) == 0 && !errors.Is(c.err, io.EOF) {
		return nil, c.err
	}
	// An interpreted guest may be given its event again, when it has asked for the next chunk.
	return bytes.Clone(c.data), nil
}

func (b *responseBody) newBuffer(most int64) []byte {
	if b.length > 0 {
		most = min(most, b.length)
	}
	return make([]byte, most)
}

// readInto is io.ReadAtLeast for one byte, but keeps an error that comes with bytes.
func (b *responseBody) readInto(buffer []byte) chunk {
	for {
		if n, err := b.reader.Read(buffer); n > 0 || err != nil {
			return chunk{buffer[:n], err}
		}
	}
}
