package activity

import (
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise-engine/reprise/wasm/abi"
)

// secrets are the values that a guest has read, in the forms in which they
// turn up by accident in logs and errors.
type secrets []string

func (s *secrets) add(value string) {
	if value == "" || slices.Contains(*s, value) {
		return
	}
	inJSON, _ := json.Marshal(value) // Strings always encode.
	quoted := strconv.Quote(value)
	*s = append(*s, value, url.QueryEscape(value), url.PathEscape(value), string(inJSON[1:len(inJSON)-1]), quoted[1:len(quoted)-1])
	// The longest first, or one that holds another would be left in pieces.
	slices.SortFunc(*s, func(a, b string) int { return len(b) - len(a) })
}

func (s secrets) redact(text string) string {
	var pairs []string
	for _, secret := range s {
		pairs = append(pairs, secret, "[secret]")
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

func (s secrets) redactError(e *abi.Error) {
	e.Type, e.Message, e.Stack = s.redact(e.Type), s.redact(e.Message), s.redact(e.Stack)
	if e.Details = []byte(s.redact(string(e.Details))); !json.Valid(e.Details) {
		e.Details = nil
	}
}
