package search

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/reprise-engine/reprise/host/internal/limits"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/storage"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/history"
)

// FuzzFilter checks that the store's query and Keeps together choose a run just when its values meet the conditions.
func FuzzFilter(f *testing.F) {
	const attributes = `{"a":"gold","n":[1,9007199254740993,-2.5],"t":"2030-01-02T03:04:05Z","b":true,"z":null}`
	for _, query := range []string{
		`a = "gold" AND n >= 100`, `n BETWEEN 2 AND 5`, `n > 1 AND n < 5`, `n > 9007199254740992 AND n < 1e999`, `n < -1 and b != false`, `n IN (1, 'x\'', true)`,
		"`a` > 'g' AND z != 1", `t <= "2030-01-02T04:04:05+01:00"`, `t >= "2030-01-01" AND t < "2030-02-01T00:00:00Z"`,
		`Status IN ("failed", "running") AND ExecutionStatus != "cancelled"`, `StartTime = "2030-01-02T03:04:05Z" AND CloseTime > "2030-01-02"`,
		`WorkflowId = "order-1" AND WorkflowType >= "o" AND Module != 1 AND TaskQueue IN ("q") AND RunId > ""`, `BusinessKey = 17`,
		`order`, `a = `, `a IN (1`, "` ` = '17'",
	} {
		f.Add(query, attributes, uint8(0))
		f.Add(query, `{"n":3}`, uint8(4))
	}
	bounds, _ := limits.Limits{}.Resolve()
	f.Fuzz(func(t *testing.T, query, attributes string, status uint8) {
		var filter Filter
		if err := filter.Add(query); err != nil {
			if refusal := problem.Of(err); refusal == nil || refusal.Field != "query" || len(refusal.Message) > 1000 {
				t.Fatalf("want a short refusal of the query, got %v", err)
			}
			return
		}
		started := time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC).UnixMicro()
		run := &machine.Summary{
			RunID: storage.RunIDBound(started) + "-8000-000000000000", WorkflowID: "order-1", Type: "order", Module: "m", Queue: "q",
			Status: machine.Statuses[int(status)%len(machine.Statuses)], StartedAt: started, Labels: history.Labels{BusinessKey: "17"},
		}
		if run.Status.Bucket() != machine.Running {
			run.ClosedAt = started + 1e6
		}
		if bounds.CheckAttributes("", []byte(attributes)) == nil {
			run.SearchAttributes = []byte(attributes)
		}
		text := strings.TrimSpace(query)
		want := strings.Contains(run.WorkflowID, text) || strings.Contains(run.BusinessKey, text)
		if operator.MatchString(text) {
			conditions, _ := parse(text)
			if again, err := parse(spell(conditions)); utf8.ValidString(text) && (err != nil || !reflect.DeepEqual(again, conditions)) {
				t.Fatalf("%s is parsed as %v, %v", spell(conditions), again, err)
			}
			want = !slices.ContainsFunc(conditions, func(c condition) bool { return !meets(run, c, conditions) })
		}
		if found, kept := !filter.Empty && storeFinds(filter.Query, run), filter.Keeps(run); (found && kept) != want {
			t.Fatalf("found by %+v: %t; kept: %t; want %t", filter.Query, found, kept, want)
		}
	})
}

func spell(conditions []condition) string {
	var parts []string
	for _, c := range conditions {
		values, _ := json.Marshal(c.values)
		form := map[bool]string{false: "`%s` %s %s", true: "`%s` %s (%s)"}[c.operator == "IN"]
		parts = append(parts, fmt.Sprintf(form, c.name, c.operator, values[1:len(values)-1]))
	}
	return strings.Join(parts, " AND ")
}

// storeFinds is the contract of store.RunQuery.
func storeFinds(q store.RunQuery, run *machine.Summary) bool {
	for _, r := range q.Attributes {
		if !slices.ContainsFunc(Index(&run.Labels), func(a store.Attribute) bool { return a.Name == r.Name && a.Value >= r.Min && a.Value <= r.Max }) {
			return false
		}
	}
	is := func(wanted, value string) bool { return wanted == "" || wanted == value }
	return is(q.ID, run.RunID) && is(q.WorkflowID, run.WorkflowID) && is(q.Type, run.Type) && is(q.Module, run.Module) &&
		(q.Statuses == nil || slices.Contains(q.Statuses, string(run.Status))) && run.RunID > q.AfterID && (q.BeforeID == "" || run.RunID < q.BeforeID)
}

// meets is what a condition is documented to mean. It compares values, and knows nothing of keys.
func meets(run *machine.Summary, c condition, all []condition) bool {
	texts := map[string]string{
		"WorkflowId": run.WorkflowID, "RunId": run.RunID, "WorkflowType": run.Type, "Module": run.Module, "TaskQueue": run.Queue, "BusinessKey": run.BusinessKey,
	}
	items, order := valuesOf(run.SearchAttributes)[c.name], orderOfValues
	switch c.name {
	case "Status", "ExecutionStatus":
		items = []any{run.Status, run.Status.Bucket()}
		order = func(a, b any) (int, bool) { return cmp.Compare(fmt.Sprint(a), strings.ToLower(fmt.Sprint(b))), true }
	case "StartTime", "CloseTime":
		at := map[string]int64{"StartTime": run.StartedAt, "CloseTime": run.ClosedAt}[c.name]
		if at == 0 {
			return false
		}
		items = []any{time.UnixMicro(at).UTC().Format(time.RFC3339Nano)}
		if day := c.values[0].(string); len(day) == len(time.DateOnly) {
			c.values = []any{day + "T00:00:00Z"}
		}
	default:
		if text, has := texts[c.name]; has {
			items, order = []any{text}, func(a, b any) (int, bool) { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)), true }
		}
	}
	holds := func(item any, c condition) bool {
		return slices.ContainsFunc(c.values, func(value any) bool {
			n, comparable := order(item, value)
			return comparable && map[string]bool{"<": n < 0, "<=": n <= 0, ">": n > 0, ">=": n >= 0, "=": n == 0, "IN": n == 0, "!=": n == 0}[c.operator]
		})
	}
	isBound := func(c condition) bool { return strings.ContainsAny(c.operator, "<>") }
	return (c.operator == "!=") != slices.ContainsFunc(items, func(item any) bool {
		return holds(item, c) && !slices.ContainsFunc(all, func(other condition) bool {
			_, forward := order(other.values[0], c.values[0])
			_, backward := order(c.values[0], other.values[0])
			oneRange := SystemAttributes[c.name] == "" && other.name == c.name && isBound(c) && isBound(other) && forward && backward
			return oneRange && !holds(item, other)
		})
	})
}

func orderOfValues(item, value any) (order int, comparable bool) {
	switch value := value.(type) {
	case string:
		text, isText := item.(string)
		if at, err := time.Parse(time.RFC3339Nano, value); err == nil {
			itemAt, err := time.Parse(time.RFC3339Nano, text)
			return cmp.Compare(itemAt.UnixMicro(), at.UnixMicro()), err == nil
		}
		return cmp.Compare(text, value), isText
	case json.Number:
		n, isNumber := item.(json.Number)
		return exactly(n).Cmp(exactly(value)), isNumber
	default:
		_, isBool := item.(bool)
		return cmp.Compare(fmt.Sprint(item), fmt.Sprint(value)), isBool
	}
}

func exactly(number json.Number) *big.Float {
	if n, err := number.Int64(); err == nil {
		return new(big.Float).SetInt64(n)
	}
	f, _ := number.Float64()
	return big.NewFloat(f)
}
