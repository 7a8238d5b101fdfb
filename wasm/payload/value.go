package payload

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A value is nil, a bool, an int64, a float64, a []byte, a string, a list or an
// object; or, only for comparing, a decimal.
type value any

type list []value

// An object is a map in the order that it was written in, repeated keys included.
type object []member

type member struct {
	key   string
	value value
}

// maxDepth is also the most that encoding/json reads.
const maxDepth = 10_000

var (
	errTooDeep = fmt.Errorf("it is nested more than %d deep", maxDepth)
	errNotUTF8 = errors.New("a string is not valid UTF-8")
)

// placedError says where in a value its cause was found.
type placedError struct {
	cause error
	steps []string // innermost first
}

func (e *placedError) Error() string {
	const mostSteps = 16
	steps := slices.Clone(e.steps)
	slices.Reverse(steps)
	if len(steps) > mostSteps {
		steps = append(steps[:mostSteps], "...")
	}
	return fmt.Sprintf("%v, at $%s", e.cause, strings.Join(steps, ""))
}

func (e *placedError) Unwrap() error { return e.cause }

func atIndex(err error, index int) error { return within(err, fmt.Sprintf("[%d]", index)) }

func atKey(err error, key string) error { return within(err, fmt.Sprintf("[%.64q]", key)) }

func within(err error, step string) error {
	placed, ok := errors.AsType[*placedError](err)
	if !ok {
		placed = &placedError{cause: err}
	}
	placed.steps = append(placed.steps, step)
	return placed
}
