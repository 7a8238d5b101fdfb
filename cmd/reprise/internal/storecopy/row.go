package storecopy

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash"

	"github.com/reprise-engine/reprise/plugins/store"
)

// A row is any of the contract's, in a form that can be compared.
type row struct {
	namespace string
	// value is the row as it was read.
	value any
	// name is for messages.
	name string
	// fields spells out all but the Data, so a field that is added to the contract is compared too.
	fields string
	data   []byte
}

func newRow(namespace string, value any) row {
	r := row{namespace: namespace, value: value}
	var bare any
	switch v := value.(type) {
	case store.Workflow:
		r.data, v.Data = v.Data, nil
		bare, r.name = v, fmt.Sprintf("the workflow %q", v.ID)
	case store.Run:
		r.data, v.Data, v.Attributes = v.Data, nil, append([]store.Attribute(nil), v.Attributes...) // nil if empty
		bare, r.name = v, fmt.Sprintf("the run %q", v.ID)
	case store.Event:
		r.data, v.Data = v.Data, nil
		bare, r.name = v, fmt.Sprintf("event %d of the run %q", v.Seq, v.RunID)
	case store.Task:
		r.data, v.Data = v.Data, nil
		bare, r.name = v, fmt.Sprintf("the task %q of the run %q", v.ID, v.RunID)
	case store.Message:
		r.data, v.Data = v.Data, nil
		bare, r.name = v, fmt.Sprintf("message %d of the workflow %q", v.Seq, v.WorkflowID)
	case store.Worker:
		r.data, v.Data = v.Data, nil
		bare, r.name = v, fmt.Sprintf("the worker %q", v.ID)
	case store.Record:
		r.data, v.Data = v.Data, nil
		bare, r.name = v, fmt.Sprintf("the %q record %q", v.Kind, v.Key)
	}
	r.fields = fmt.Sprintf("%q %#v", namespace, bare)
	return r
}

func (r row) equal(other row) bool {
	return r.fields == other.fields && bytes.Equal(r.data, other.data)
}

func (r row) size() int { return len(r.fields) + len(r.data) }

func (r row) versioned() bool {
	switch r.value.(type) {
	case store.Run, store.Event, store.Message:
		return false
	}
	return true
}

func (r row) addTo(h hash.Hash) {
	h.Write(binary.BigEndian.AppendUint64([]byte(r.fields), uint64(len(r.data))))
	h.Write(r.data)
}

// Counts are the rows of each sort, and the size of their Data.
type Counts struct {
	Workflows int64 `json:"workflows"`
	Runs      int64 `json:"runs"`
	Events    int64 `json:"events"`
	Tasks     int64 `json:"tasks"`
	Messages  int64 `json:"messages"`
	Workers   int64 `json:"workers"`
	Records   int64 `json:"records"`
	Rows      int64 `json:"rows"`
	Bytes     int64 `json:"bytes"`
}

func (c *Counts) add(r row) {
	c.Rows++
	c.Bytes += int64(len(r.data))
	switch r.value.(type) {
	case store.Workflow:
		c.Workflows++
	case store.Run:
		c.Runs++
	case store.Event:
		c.Events++
	case store.Task:
		c.Tasks++
	case store.Message:
		c.Messages++
	case store.Worker:
		c.Workers++
	case store.Record:
		c.Records++
	}
}
