package httpcall

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/sdk/api"
)

// DefaultWait is how long a request waits when it does not say.
const DefaultWait = 30 * time.Second

// inOnePass has the rules of encoding/json, which takes five times as long over a large value.
var inOnePass = jsonv2.JoinOptions(jsonv1.DefaultOptionsV1(), jsonv1.ReportErrorsWithLegacySemantics(false))

// readJSON fills the fields of into from the body, which may be empty.
func (c *Call) readJSON(into any) error {
	body, err := c.ReadBody("the request", &c.Engine.Limits.RequestBytes)
	if err != nil || api.IsEmpty(body) {
		return err
	}
	if jsonv2.Unmarshal(body, into, inOnePass) != nil {
		// Only this one names the field when a type of package api has refused a value.
		reflect.ValueOf(into).Elem().SetZero()
		err = json.Unmarshal(body, into)
	}
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if mistyped.Field == "" {
			return problem.Field("body", "must be a JSON object")
		}
		return problem.Field(mistyped.Field[strings.LastIndex(mistyped.Field, ".")+1:], "cannot be a JSON %s",
			mistyped.Value)
	}
	if malformed, ok := errors.AsType[*json.SyntaxError](err); ok {
		if tooDeepToDecode(body) {
			return cmp.Or(c.Engine.Limits.CheckValue("the request", body), err)
		}
		return problem.New(problem.MalformedJSON, "the body is not JSON: %v, at byte %d", malformed, malformed.Offset)
	}
	if err != nil {
		return err
	}
	return c.checkFields(body, into)
}

// readCommand checks the common fields of a body and the name in the path, and sets c.Input.
func (c *Call) readCommand(body *api.Command) (err error) {
	c.RequestID = string(body.RequestID)
	l := c.Engine.Limits
	if err := cmp.Or(l.CheckOptionalName("the name", c.Name),
		l.CheckOptionalName("request_id", c.RequestID)); err != nil {
		return err
	}
	c.Input, err = c.Arguments(body.Input)
	return err
}

// tooDeepToDecode reports whether data nests beyond the limit of encoding/json, which calls that a syntax error.
func tooDeepToDecode(data []byte) bool {
	const deepest = 10_000
	tokens := json.NewDecoder(bytes.NewReader(data))
	tokens.UseNumber()
	for depth := 0; depth <= deepest; {
		switch token, err := tokens.Token(); {
		case err != nil:
			return false
		case token == json.Delim('[') || token == json.Delim('{'):
			depth++
		case token == json.Delim(']') || token == json.Delim('}'):
			depth--
		}
	}
	return true
}

// Number reads a whole number from the query, and cuts it to most.
func (c *Call) Number(key string, fallback, least, most int) (int, error) {
	text := c.Query.Get(key)
	if text == "" {
		return min(fallback, most), nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < least {
		return 0, problem.Field(key, "is %q: it must be a whole number, at least %d", text, least)
	}
	return min(n, most), nil
}

// Wait reads from the query how long the request may wait.
func (c *Call) Wait() (time.Duration, error) {
	seconds, err := c.Number("wait_seconds", int(DefaultWait.Seconds()), 0, math.MaxInt32)
	return c.AtMostLongPoll(int64(seconds) * 1000), err
}

// AtMostLongPoll cuts a wait to the limit.
func (c *Call) AtMostLongPoll(ms int64) time.Duration {
	return machine.Duration(min(ms, c.Engine.Limits.LongPollMillis))
}

// Millis converts a field that gives seconds. It rounds up, since zero means that there is no limit.
func Millis(field string, seconds float64) (int64, error) {
	if seconds < 0 {
		return 0, problem.Field(field, "is negative")
	}
	return int64(math.Ceil(min(seconds, math.MaxInt64/1e9) * 1000)), nil
}

// PageToken wraps a position in a list, for the request of the next page.
func PageToken(position string) string { return base64.StdEncoding.EncodeToString([]byte(position)) }

// LargestHistoryPage bounds the events of one reply.
const LargestHistoryPage = 1000
