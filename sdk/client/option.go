package client

import (
	"cmp"
	"slices"
	"strings"
)

// Option adjusts a command. A command refuses the options of other commands.
type Option struct {
	field string
	value any
	// takenBy is the set of commands that the option is for.
	takenBy commandKind
	// err is reported by the command.
	err error
}

type commandKind uint8

const (
	forStart commandKind = 1 << iota
	forOrStart
	forSignal
	forSend
	forUpdate
	forStop
	forRedrive
)

const (
	fieldWorkflowID = "workflow_id"
	fieldRequestID  = "request_id"
)

// RequestID makes a command act once even if another call or another process
// repeats it. Using it again with other content is refused, and so is a blank
// one. Without this option each call has a new one.
func RequestID(id string) Option { return nonBlank(fieldRequestID, id, ^forOrStart) }

// nonBlank is an option that would quietly lose its effect if an empty value were left out.
func nonBlank(field, value string, takenBy commandKind) Option {
	o := Option{field: field, value: value, takenBy: takenBy}
	if strings.TrimSpace(value) == "" {
		o.err = invalid("%s is blank", field)
	}
	return o
}

// options adds each option, the last of a kind winning.
func (b *body) options(kind commandKind, opts []Option) {
	for i, o := range opts {
		if o.takenBy&kind == 0 {
			b.err = cmp.Or(b.err, invalid("the option %q is for another command", o.field))
		} else if !has(opts[i+1:], o.field) {
			b.err = cmp.Or(b.err, o.err)
			b.field(o.field, o.value)
		}
	}
}

func has(opts []Option, field string) bool {
	return slices.ContainsFunc(opts, func(o Option) bool { return o.field == field })
}
