package httpapi

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/wasm/history"
)

// defaultWait is how long a request waits when it does not say.
const defaultWait = 30 * time.Second

// readBody reads a body of at most limit bytes, where limit is a field of the limits.
func (c *call) readBody(what string, limit *int64) ([]byte, error) {
	if c.ContentLength > *limit {
		return nil, c.engine.Limits.Over(limit, problem.TooLarge, what+" is %d bytes", c.ContentLength)
	}
	if c.Body == nil {
		return nil, nil
	}
	body, err := io.ReadAll(io.LimitReader(c.Body, min(*limit, math.MaxInt64-1)+1))
	if err != nil {
		return nil, problem.Field("body", "could not be read: %v", err)
	}
	if size := int64(len(body)); size > *limit {
		return nil, c.engine.Limits.Over(limit, problem.TooLarge, what+" is at least %d bytes", size)
	}
	return body, nil
}

// readJSON fills the fields of into from the body, which may be empty.
func (c *call) readJSON(into any) error {
	body, err := c.readBody("the request", &c.engine.Limits.RequestBytes)
	if err != nil || isEmpty(body) {
		return err
	}
	err = json.Unmarshal(body, into)
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if mistyped.Field == "" {
			return problem.Field("body", "must be a JSON object")
		}
		return problem.Field(mistyped.Field[strings.LastIndex(mistyped.Field, ".")+1:], "cannot be a JSON %s", mistyped.Value)
	}
	if malformed, ok := errors.AsType[*json.SyntaxError](err); ok {
		if strings.Contains(malformed.Error(), "exceeded max depth") {
			return cmp.Or(c.engine.Limits.CheckValue("the request", body), err)
		}
		return problem.New(problem.MalformedJSON, "the body is not JSON: %v, at byte %d", malformed, malformed.Offset)
	}
	if err != nil {
		return err
	}
	return c.checkFields(body, into)
}

// isEmpty reports whether an object was left out. PHP writes an empty one as a list.
func isEmpty(object []byte) bool {
	text := bytes.TrimSpace(object)
	return len(text) == 0 || string(text) == "null" || string(text) == "[]"
}

// name is an ID or a name in a body. Decoding into a string would repair bytes
// that are not UTF-8, and so make different names equal.
type name string

func (n *name) UnmarshalJSON(data []byte) error {
	if err := json.Unmarshal(data, (*string)(n)); err != nil {
		return err
	}
	written := bytes.Count(data, []byte("\uFFFD")) + bytes.Count(bytes.ToLower(data), []byte(`\ufffd`))
	if !utf8.Valid(data) || strings.Count(string(*n), "\uFFFD") > written {
		*n += "\xff" // CheckName then refuses it under its field's name.
	}
	return nil
}

// commandBody is what every write may carry.
type commandBody struct {
	RequestID name            `json:"request_id"`
	Input     json.RawMessage `json:"input"`
	// Durable Workflow's clients may send this. Traces come from the traceparent header.
	Observability json.RawMessage `json:"observability_context,omitempty"`
}

func (b *commandBody) common() *commandBody { return b }

// readCommand reads the body, checks its common fields and the name in the
// path, and returns the arguments.
func (c *call) readCommand(into interface{ common() *commandBody }) (history.Payload, error) {
	if err := c.readJSON(into); err != nil {
		return history.Payload{}, err
	}
	if err := c.engine.Limits.CheckOptionalName("the name", c.name); err != nil {
		return history.Payload{}, err
	}
	body := into.common()
	c.RequestID = string(body.RequestID)
	if err := c.engine.Limits.CheckOptionalName("request_id", c.RequestID); err != nil {
		return history.Payload{}, err
	}
	return c.arguments(body.Input)
}

// number reads a whole number from the query, and cuts it to most.
func (c *call) number(key string, fallback, least, most int) (int, error) {
	text := c.query.Get(key)
	if text == "" {
		return min(fallback, most), nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < least {
		return 0, problem.Field(key, "is %q: it must be a whole number, at least %d", text, least)
	}
	return min(n, most), nil
}

// wait reads from the query how long the request may be held.
func (c *call) wait() (time.Duration, error) {
	seconds, err := c.number("wait_seconds", int(defaultWait.Seconds()), 0, math.MaxInt32)
	return c.atMostLongPoll(int64(seconds) * 1000), err
}

func (c *call) atMostLongPoll(ms int64) time.Duration {
	return machine.Duration(min(ms, c.engine.Limits.LongPollMillis))
}

// millis converts a field that gives seconds. It rounds up, since zero means that there is no limit.
func millis(field string, seconds float64) (int64, error) {
	if seconds < 0 {
		return 0, problem.Field(field, "is negative")
	}
	return int64(math.Ceil(min(seconds, math.MaxInt64/1e9) * 1000)), nil
}

// requestDigest is kept with what a request creates, so that its repeat is not refused. It is empty without a request ID.
func requestDigest(requestID name, body any) string {
	if requestID == "" {
		return ""
	}
	content, _ := json.Marshal(body) // It was decoded from JSON.
	return rows.Digest(string(content))
}
