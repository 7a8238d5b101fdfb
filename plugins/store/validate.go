package store

import "fmt"

// Malformed returns why the change must be Rejected whatever the store holds, or "".
// That is so if it has no ID, a key that is too long, or a version that is not positive.
func (c *Change) Malformed() (reason string) {
	var v validator
	if c.ID == [16]byte{} {
		v.reject("the change has no ID")
	}
	v.short("namespace", c.Namespace)
	v.checkGuarded(c)
	v.checkUnguarded(c)
	return v.reason
}

// validator keeps the first fault that it finds.
type validator struct{ reason string }

func (v *validator) checkGuarded(c *Change) {
	if w := c.Workflow; w != nil {
		v.long("workflow ID", w.ID)
		v.version("workflow", w.Version, w.Delete)
	}
	if w := c.Worker; w != nil {
		v.long("worker ID", w.ID)
		v.version("worker", w.Incarnation, w.Delete)
	}
	if f := c.Fence; f != nil {
		v.long("worker ID", f.Worker)
		v.short("poll key", f.PollKey)
	}
	for _, t := range c.Tasks {
		v.short("run ID", t.RunID)
		v.short("task ID", t.ID)
		v.short("queue", t.Queue)
		v.short("lane", t.Lane)
		v.long("worker ID", t.Worker)
		v.short("poll key", t.PollKey)
		v.version("task", t.Version, t.Delete)
	}
	for _, r := range c.Records {
		v.short("record kind", r.Kind)
		v.long("record key", r.Key)
		v.version("record", r.Version, r.Delete)
	}
	for _, r := range c.Checks {
		v.short("record kind", r.Kind)
		v.long("record key", r.Key)
	}
}

func (v *validator) checkUnguarded(c *Change) {
	for _, r := range c.Runs {
		v.short("run ID", r.ID)
		v.long("workflow ID", r.WorkflowID)
		v.long("workflow type", r.Type)
		v.short("status", r.Status)
		v.short("module hash", r.Module)
		for _, a := range r.Attributes {
			v.long("attribute name", a.Name)
			v.long("attribute value", a.Value)
		}
	}
	for _, id := range c.DeleteRuns {
		v.short("run ID", id)
	}
	for _, e := range c.Events {
		v.short("run ID", e.RunID)
	}
	for _, m := range c.Messages {
		v.long("workflow ID", m.WorkflowID)
		v.long("stream", m.Stream)
		v.short("message state", m.State)
		v.long("message key", m.Key)
	}
	for _, m := range c.DeleteMessages {
		v.long("workflow ID", m.WorkflowID)
	}
}

func (v *validator) short(what, key string) { v.length(what, key, MaxShortKeyBytes) }
func (v *validator) long(what, key string)  { v.length(what, key, MaxKeyBytes) }

func (v *validator) length(what, key string, limit int) {
	if len(key) > limit {
		v.reject("the %s has %d bytes, and the limit is %d", what, len(key), limit)
	}
}

// version refuses one that a later guard would take for Absent or Any.
func (v *validator) version(what string, version int64, deleted bool) {
	if !deleted && version <= 0 {
		v.reject("the %s has version %d, and versions must be positive", what, version)
	}
}

func (v *validator) reject(format string, args ...any) {
	if v.reason == "" {
		v.reason = fmt.Sprintf(format, args...)
	}
}
