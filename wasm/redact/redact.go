// Package redact takes secrets out of an activity's errors and log lines.
//
// It is exported for the host and the worker. Its API is not promised and may change in any release.
package redact

import (
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise-engine/reprise/wasm/abi"
)

// Secrets are the values that an activity has read, in the forms in which they
// turn up by accident in logs and errors.
type Secrets []string

// Add notes a value that has been read.
func (s *Secrets) Add(value string) {
	if value == "" || slices.Contains(*s, value) {
		return
	}
	inJSON, _ := json.Marshal(value) // Strings always encode.
	quoted := strconv.Quote(value)
	*s = append(*s, value, url.QueryEscape(value), url.PathEscape(value), string(inJSON[1:len(inJSON)-1]), quoted[1:len(quoted)-1])
	// The longest first, or one that holds another would be left in pieces.
	slices.SortFunc(*s, func(a, b string) int { return len(b) - len(a) })
}

// Text returns text without the secrets.
func (s Secrets) Text(text string) string {
	var pairs []string
	for _, secret := range s {
		pairs = append(pairs, secret, "[secret]")
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// Error takes the secrets out of e.
func (s Secrets) Error(e *abi.Error) {
	e.Type, e.Message, e.Stack = s.Text(e.Type), s.Text(e.Message), s.Text(e.Stack)
	if e.Details = []byte(s.Text(string(e.Details))); !json.Valid(e.Details) {
		e.Details = nil
	}
}
