package storetest

import (
	"fmt"
	"strings"

	"github.com/reprise-engine/reprise/plugins/store"
)

var runCases = []Case{
	{"RunsAreFiltered", runsAreFiltered},
	{"RunsAreFilteredAmongThousands", runsAreFilteredAmongThousands},
	{"AttributesAreReadInOrder", attributesAreReadInOrder},
	{"RunsAreFoundByTheirLatestFields", runsAreFoundByTheirLatestFields},
}

func (f *fixture) runIDs(q store.RunQuery) []string {
	f.Helper()
	q.Namespace = f.ns
	return pluck(read(f, f.Runs, q), func(r store.Run) string { return r.ID })
}

// attributes makes pairs of names and values.
func attributes(pairs ...string) (out []store.Attribute) {
	for ; len(pairs) > 0; pairs = pairs[2:] {
		out = append(out, store.Attribute{Name: pairs[0], Value: pairs[1]})
	}
	return out
}

// ranges makes triples of names, minimums and maximums.
func ranges(triples ...string) (out []store.AttributeRange) {
	for ; len(triples) > 0; triples = triples[3:] {
		out = append(out, store.AttributeRange{Name: triples[0], Min: triples[1], Max: triples[2]})
	}
	return out
}

func runsAreFiltered(f *fixture) {
	runs := []store.Run{
		{ID: "3", WorkflowID: "w2", Type: "t1", Status: "open", Module: "m2", Attributes: attributes("tag", "b", "tag", "c", "size", "1")},
		{ID: "1", WorkflowID: "w1", Type: "t1", Status: "done", Module: "m1", Attributes: attributes("tag", "a", "size", "1")},
		{ID: "5", WorkflowID: "w3", Type: "t2", Status: "open", Module: "m2"},
		{ID: "2", WorkflowID: "w1", Type: "t2", Status: "failed", Module: "m1", Attributes: attributes("tag", "b", "size", "2")},
		{ID: "4", WorkflowID: "w1", Type: "t1", Status: "done", Module: "m2", Attributes: attributes("tag", "")},
	}
	f.apply(store.Change{Runs: runs})
	f.in(f.ns + "2").apply(store.Change{Runs: runs})
	for _, c := range []struct {
		q    store.RunQuery
		want string
	}{
		{store.RunQuery{}, "5 4 3 2 1"},
		{store.RunQuery{Limit: 2}, "5 4"},
		{store.RunQuery{OldestFirst: true, Limit: 2}, "1 2"},
		{store.RunQuery{AfterID: "1", BeforeID: "4"}, "3 2"},
		{store.RunQuery{ID: "2"}, "2"},
		{store.RunQuery{ID: "2", Type: "t1"}, ""},
		{store.RunQuery{WorkflowID: "w1"}, "4 2 1"},
		{store.RunQuery{WorkflowID: "w1", Type: "t1", Module: "m1"}, "1"},
		{store.RunQuery{Type: "t2"}, "5 2"},
		{store.RunQuery{Module: "m2", BeforeID: "5"}, "4 3"},
		{store.RunQuery{Statuses: []string{"open"}}, "5 3"},
		{store.RunQuery{Statuses: []string{"done", "open"}, Limit: 3}, "5 4 3"},
		{store.RunQuery{Statuses: []string{"open", "failed"}, OldestFirst: true, Limit: 2}, "2 3"},
		{store.RunQuery{Statuses: []string{"open", "done"}, Type: "t1", BeforeID: "4"}, "3 1"},
		{store.RunQuery{Attributes: ranges("tag", "b", "b")}, "3 2"},
		{store.RunQuery{Attributes: ranges("tag", "b", "b"), OldestFirst: true, Limit: 1}, "2"},
		{store.RunQuery{Attributes: ranges("tag", "b", "b"), BeforeID: "3"}, "2"},
		{store.RunQuery{Attributes: ranges("tag", "b", "b"), Statuses: []string{"open", "done"}}, "3"},
		{store.RunQuery{Attributes: ranges("tag", "a", "c")}, "3 2 1"},
		{store.RunQuery{Attributes: ranges("tag", "a", "c"), Limit: 2}, "3 2"},
		{store.RunQuery{Attributes: ranges("tag", "a", "c"), WorkflowID: "w1"}, "2 1"},
		{store.RunQuery{Attributes: ranges("tag", "", "")}, "4"},
		{store.RunQuery{Attributes: ranges("tag", "", "a")}, "4 1"},
		{store.RunQuery{Attributes: ranges("tag", "a", "")}, ""},
		{store.RunQuery{Attributes: ranges("tag", "b", "z", "size", "1", "1")}, "3"},
		{store.RunQuery{Attributes: ranges("tag", "a", "b", "size", "2", "9")}, "2"},
		{store.RunQuery{Attributes: ranges("tag", "b", "b", "tag", "c", "c")}, "3"},
	} {
		same(f, fmt.Sprintf("%+v", c.q), f.runIDs(c.q), strings.Fields(c.want)...)
	}
}

// A store may search in another way once a condition matches many runs.
func runsAreFilteredAmongThousands(f *fixture) {
	var c store.Change
	for i := range 2500 {
		id := fmt.Sprintf("%04d", i)
		run := store.Run{ID: id, Type: "common", Status: "done", Module: "common", Attributes: attributes("n", id)}
		switch i % 1000 {
		case 1:
			run.Type = "rare"
		case 2:
			run.Module = "rare"
		case 3:
			run.Status = "open"
		case 399:
			run.Attributes = attributes("n", "0000", "n", id, "n", "1500", "m", "0400")
		case 401:
			run.Attributes = attributes("n", id, "m", "0500")
		}
		c.Runs = append(c.Runs, run)
	}
	f.apply(c)
	done, both := []string{"done"}, []string{"done", "open"}
	for want, q := range map[string]store.RunQuery{
		"2400 2399 2398": {Attributes: ranges("n", "0100", "2400")},
		"0100 0101 0102": {Attributes: ranges("n", "0100", "2400"), OldestFirst: true},
		"2003 1003":      {Attributes: ranges("n", "0100", "2400"), Statuses: []string{"open"}},
		"1004 1003 1002": {Attributes: ranges("n", "0100", "1004"), Statuses: both},
		"2001 1001 0001": {Type: "rare", Module: "common", Statuses: both},
		"2002 1002 0002": {Type: "common", Module: "rare", Statuses: done},
		"2003 1003 0003": {Type: "common", Module: "common", Statuses: []string{"open"}},
		"1004 1003 1000": {Type: "common", Module: "common", Statuses: both, BeforeID: "1005"},
	} {
		q.Limit = 3
		same(f, fmt.Sprintf("%+v", q), f.runIDs(q), strings.Fields(want)...)
	}
}

func attributesAreReadInOrder(f *fixture) {
	f.apply(store.Change{Runs: []store.Run{{ID: "run", Attributes: attributes("b", "2", "a", "9", "b", "10", "B", "")}}})
	same(f, "runs", read(f, f.Runs, store.RunQuery{Namespace: f.ns}),
		store.Run{ID: "run", Attributes: attributes("B", "", "a", "9", "b", "10", "b", "2")})
}

func runsAreFoundByTheirLatestFields(f *fixture) {
	run := store.Run{ID: "run", WorkflowID: "old", Type: "old", Status: "old", Module: "old", Attributes: attributes("n", "old")}
	f.apply(store.Change{Runs: []store.Run{run}})
	for _, c := range []struct {
		field *string
		query func(value string) store.RunQuery
	}{
		{&run.Status, func(v string) store.RunQuery { return store.RunQuery{Statuses: []string{v}} }},
		{&run.WorkflowID, func(v string) store.RunQuery { return store.RunQuery{WorkflowID: v} }},
		{&run.Type, func(v string) store.RunQuery { return store.RunQuery{Type: v} }},
		{&run.Module, func(v string) store.RunQuery { return store.RunQuery{Module: v} }},
		{&run.Attributes[0].Value, func(v string) store.RunQuery { return store.RunQuery{Attributes: ranges("n", v, v)} }},
	} {
		*c.field, run.Data = "new", append(run.Data, 'x')
		f.apply(store.Change{Runs: []store.Run{run}})
		same(f, fmt.Sprintf("%+v", c.query("old")), f.runIDs(c.query("old")))
		q := c.query("new")
		q.Namespace = f.ns
		same(f, fmt.Sprintf("%+v", q), read(f, f.Runs, q), run)
	}
}
