package envelope

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

// columns is all of a row but its data, in a form that no two rows share. The order of its fields is a stored format.
type columns []byte

func (c columns) texts(values ...string) columns {
	for _, v := range values {
		c = append(binary.AppendUvarint(c, uint64(len(v))), v...)
	}
	return c
}

func (c columns) numbers(values ...int64) columns {
	for _, v := range values {
		c = binary.BigEndian.AppendUint64(c, uint64(v))
	}
	return c
}

// parts are what an envelope needs of a row of any table.
type parts struct {
	columns columns
	data    *[]byte
	// kind is that of a record, or empty.
	kind string
}

// A table takes a row apart. It appends the columns to c, which is empty.
type table[Row any] func(c columns, namespace string, row *Row) parts

func workflowParts(c columns, namespace string, r *store.Workflow) parts {
	return parts{columns: c.texts("workflow", namespace, r.ID).numbers(r.Version), data: &r.Data}
}

func runParts(c columns, namespace string, r *store.Run) parts {
	c = c.texts("run", namespace, r.ID, r.WorkflowID, r.Type, r.Status, r.Module)
	for _, a := range slices.SortedFunc(slices.Values(r.Attributes), compareAttributes) {
		c = c.texts(a.Name, a.Value)
	}
	return parts{columns: c, data: &r.Data}
}

func compareAttributes(a, b store.Attribute) int {
	return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Value, b.Value))
}

func eventParts(c columns, namespace string, r *store.Event) parts {
	return parts{columns: c.texts("event", namespace, r.RunID).numbers(r.Seq), data: &r.Data}
}

func taskParts(c columns, namespace string, r *store.Task) parts {
	c = c.texts("task", cmp.Or(namespace, r.Namespace), r.RunID, r.ID, r.Queue, r.Lane, r.Worker, r.PollKey)
	return parts{columns: c.numbers(r.Version, r.DueAt, r.Position, r.Incarnation), data: &r.Data}
}

func messageParts(c columns, namespace string, r *store.Message) parts {
	c = c.texts("message", namespace, r.WorkflowID, r.Stream, r.State, r.Key)
	return parts{columns: c.numbers(r.Seq, r.ExpiresAt), data: &r.Data}
}

func workerParts(c columns, namespace string, r *store.Worker) parts {
	return parts{columns: c.texts("worker", namespace, r.ID).numbers(r.Incarnation), data: &r.Data}
}

func recordParts(c columns, namespace string, r *store.Record) parts {
	c = c.texts("record", cmp.Or(namespace, r.Namespace), r.Kind, r.Key)
	return parts{columns: c.numbers(r.Version, r.DueAt), data: &r.Data, kind: r.Kind}
}

// isNeverSealed is true of the records that a host reads to find its key, and of secrets, which have a seal of their own.
func isNeverSealed(kind string) bool {
	return kind == rows.KindFormat || kind == rows.KindSecretKey || kind == rows.KindSecret
}

// isAnyBytes is true of the records whose bare value may begin as an envelope does. Each has a hash of its own.
func isAnyBytes(kind string) bool {
	return kind == rows.KindModulePart || kind == rows.KindSnapshot || kind == rows.KindSecretKey
}
