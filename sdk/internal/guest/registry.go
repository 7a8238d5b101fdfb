package guest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/reprise-engine/reprise/wasm/abi"
)

// A Registry holds a module's workflows or activities by name.
type Registry struct {
	kind    string
	entries map[string]func(args []byte)
}

// The module's registries.
var (
	Workflows  = &Registry{kind: "workflow", entries: map[string]func([]byte){}}
	Activities = &Registry{kind: "activity", entries: map[string]func([]byte){}}
)

func init() {
	Handle(abi.KindDescribe, func(abi.Event) {
		sandboxed := slices.DeleteFunc(Activities.Names(), func(name string) bool {
			_, native := Natives[name]
			return native
		})
		Complete(abi.Manifest{Workflows: Workflows.Names(), Activities: sandboxed, NativeActivities: slices.Sorted(maps.Keys(Natives))})
	})
	Handle(abi.KindStart, Workflows.start)
	Handle(abi.KindActivity, Activities.start)
}

// CheckName panics if name cannot be the name of a kind of thing.
func CheckName(kind, name string) {
	if strings.TrimSpace(name) == "" {
		panic(fmt.Sprintf("reprise: the %s's name is blank", kind))
	}
	if !utf8.ValidString(name) {
		panic(fmt.Sprintf("reprise: the %s's name %q is not UTF-8", kind, name))
	}
}

// Add registers begin, which is called like a handler of events and must not
// block. It panics if the name is blank or taken.
func (r *Registry) Add(name string, begin func(args []byte)) {
	CheckName(r.kind, name)
	if r.entries[name] != nil {
		panic(fmt.Sprintf("reprise: the %s %q is registered twice", r.kind, name))
	}
	r.entries[name] = begin
}

// Names lists the entries in order.
func (r *Registry) Names() []string {
	names := slices.AppendSeq([]string{}, maps.Keys(r.entries))
	slices.Sort(names)
	return names
}

func (r *Registry) start(e abi.Event) {
	if begin := r.entries[e.Name]; begin != nil {
		begin(e.Body)
		return
	}
	Refuse(abi.ErrorUnknownName, "the module has no %s %q; it has %q", r.kind, e.Name, r.Names())
}
