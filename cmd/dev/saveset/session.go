package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"time"
)

// patience only ends a step that would otherwise hang.
const patience = 2 * time.Minute

type object = map[string]any

// session takes steps. It speaks plain HTTP, as a program that was written for an earlier release would.
type session struct {
	address, token string
	// task is the last that a poll got.
	task object
}

// take takes the steps in order, and returns the last reply.
func (s *session) take(ctx context.Context, steps ...step) (reply object, err error) {
	for _, step := range steps {
		if reply, err = s.takeOne(ctx, step); err != nil {
			return nil, fmt.Errorf("%s %s: %w", step.Method, step.Path, err)
		}
	}
	return reply, nil
}

func (s *session) takeOne(ctx context.Context, step step) (object, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for lack := error(nil); ; time.Sleep(5 * time.Millisecond) {
		status, body, err := s.send(ctx, step)
		if err != nil {
			return nil, errors.Join(err, lack)
		}
		var reply object
		if err := decode(body, &reply); err != nil {
			return nil, fmt.Errorf("the reply is %.500s: %w", body, err)
		}
		if step.Until != nil {
			if lack = lacks("the reply", reply, plain(step.Until)); lack != nil && status < http.StatusInternalServerError {
				continue
			}
		}
		if status != step.Status && (step.Status != 0 || status/100 != 2) {
			return nil, fmt.Errorf("the status is %d: %.1000s", status, body)
		}
		if task, polled := reply["task"].(object); polled {
			s.task = task
		}
		if step.Want == nil {
			return reply, nil
		}
		if err := lacks("the reply", reply, plain(step.Want)); err != nil {
			return nil, fmt.Errorf("%w, in %.1000s", err, body)
		}
		return reply, nil
	}
}

var fieldInPath, fieldInBody = regexp.MustCompile(`\{\{(\w+)\}\}`), regexp.MustCompile(`"\{\{(\w+)\}\}"`)

func (s *session) send(ctx context.Context, step step) (status int, reply []byte, err error) {
	body, isRaw := step.Body.([]byte)
	if !isRaw && step.Body != nil {
		body = fieldInBody.ReplaceAllFunc(encode(step.Body), func(field []byte) []byte {
			return encode(s.task[string(fieldInBody.FindSubmatch(field)[1])])
		})
	}
	path := fieldInPath.ReplaceAllStringFunc(step.Path, func(field string) string {
		return fmt.Sprint(s.task[fieldInPath.FindStringSubmatch(field)[1]])
	})
	request, err := http.NewRequestWithContext(ctx, step.Method, "http://"+s.address+"/api"+path, bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	if token := cmp.Or(step.Token, s.token); token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	request.Header.Set("X-Durable-Workflow-Protocol-Version", "1.20")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, nil, err
	}
	reply, err = io.ReadAll(response.Body)
	return response.StatusCode, reply, errors.Join(err, response.Body.Close())
}

// lacks says what of want is not in got. An object may have gained members, and all else must be equal.
func lacks(where string, got, want any) error {
	switch want := want.(type) {
	case object:
		if got, ok := got.(object); ok {
			for _, name := range slices.Sorted(maps.Keys(want)) {
				member, present := got[name]
				if !present {
					return fmt.Errorf("%s has no %s", where, name)
				}
				if err := lacks(where+"."+name, member, want[name]); err != nil {
					return err
				}
			}
			return nil
		}
	case []any:
		if got, ok := got.([]any); ok && len(got) == len(want) {
			for i := range want {
				if err := lacks(fmt.Sprintf("%s[%d]", where, i), got[i], want[i]); err != nil {
					return err
				}
			}
			return nil
		}
	default:
		if got == want {
			return nil
		}
	}
	return fmt.Errorf("%s is %.500s, want %.500s", where, encode(got), encode(want))
}

// decode keeps numbers as they are written, since 64-bit integers must survive.
func decode(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode(into)
}

// encode is for values that came from JSON, or are literals in this package.
func encode(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}

// plain returns a value as it would be decoded.
func plain(value any) (decoded any) {
	_ = decode(encode(value), &decoded) // It was just encoded.
	return decoded
}
