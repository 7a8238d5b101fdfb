package limits

import (
	"bytes"
	"errors"

	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/wasm/abi"
)

// CheckValue refuses valid JSON that is too large or too deep.
func (l *Limits) CheckValue(what string, value []byte) error { return l.checkPayload(what, value, 0) }

// CheckArguments is CheckValue for a list of arguments. The list's own brackets
// do not count, so that any result can be passed on as an argument.
func (l *Limits) CheckArguments(what string, list []byte) error { return l.checkPayload(what, list, 1) }

func (l *Limits) checkPayload(what string, data []byte, wrappers int64) error {
	if err := l.checkSize(what, int64(len(data))-2*wrappers); err != nil {
		return err
	}
	// Counting is far quicker than finding the depth.
	if int64(bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{"))) <= l.PayloadDepth {
		return nil
	}
	if depth := nesting(data) - wrappers; depth > l.PayloadDepth {
		return l.Over(&l.PayloadDepth, problem.Invalid, what+" is nested %d deep", depth)
	}
	return nil
}

func nesting(data []byte) (deepest int64) {
	var depth int64
	inString := false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '"':
			inString = !inString
		case inString:
			if c == '\\' {
				i++
			}
		case c == '[' || c == '{':
			depth++
			deepest = max(deepest, depth)
		case c == ']' || c == '}':
			depth--
		}
	}
	return deepest
}

// CheckError is CheckValue for an error, whose text counts towards its size.
func (l *Limits) CheckError(what string, e *abi.Error) error {
	if err := l.checkSize(what, int64(len(e.Type)+len(e.Message)+len(e.Stack)+len(e.Details))); err != nil {
		return err
	}
	return l.CheckValue(what, e.Details)
}

// CheckText refuses text, or bytes, that are larger than a payload may be.
func (l *Limits) CheckText(what, text string) error { return l.checkSize(what, int64(len(text))) }

func (l *Limits) checkSize(what string, size int64) error {
	if size > l.PayloadBytes {
		return l.Over(&l.PayloadBytes, problem.TooLarge, what+" is %d bytes", size)
	}
	return nil
}

// CheckEnvelope refuses a message whose names or metadata are over the limits.
func (l *Limits) CheckEnvelope(e *abi.Envelope) error {
	return errors.Join(
		l.CheckName("stream_name", e.Stream), l.CheckOptionalName("message_id", e.Key),
		l.CheckOptionalName("correlation_id", e.CorrelationID), l.CheckOptionalName("channel", e.Channel),
		l.CheckText("the reference", e.Reference), l.CheckValue("the metadata", e.Metadata))
}
