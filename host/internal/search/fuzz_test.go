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

	"github.com/reprise-engine/reprise/host/internal/limits"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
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
		`order`, `a = `, `a IN (1`, "` ` = '17'", `inv=42`, `n=3`, `"der-1"`, `a LIKE "g%"`, `x != 1`,
		`a = "tin" OR (n > 0 AND (n < 2 OR status = "Canceled"))`, `n NOT IN (1, 2) or workflow_id STARTS_WITH "ord"`,
		`a STARTS_WITH "go" AND t IS NOT NULL`, `b IS NULL OR closed_at IS NULL OR BuildId is not null`,
		`ExecutionTime NOT IN ("2030-01-02", "2030-01-02T03:04:05Z") AND business_key STARTS_WITH "1"`,
	} {
		f.Add(query, attributes, uint8(0))
		f.Add(query, `{"n":3,"status":"Canceled"}`, uint8(4))
	}
	bounds, _ := limits.Limits{}.Resolve()
	f.Fuzz(func(t *testing.T, query, attributes string, status uint8) {
		started := time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC).UnixMicro()
		run := &machine.Summary{
			RunID: rows.RunIDBound(started) + "-8000-000000000000", WorkflowID: "order-1", Type: "order", Module: "m", Queue: "q",
			Status: machine.Statuses[int(status)%len(machine.Statuses)], StartedAt: started, Labels: history.Labels{BusinessKey: "17"},
		}
		if run.Status.Bucket() != machine.Running {
			run.ClosedAt = started + 1e6
		}
		if bounds.CheckAttributes("", []byte(attributes)) == nil {
			run.SearchAttributes = []byte(attributes)
		}
		var filter Filter
		scope := scopeOf(Definitions{"z": "int"}, run)
		if err := filter.Add(query, scope); err != nil {
			if refusal := problem.Of(err); refusal == nil || refusal.Field != "query" || len(refusal.Message) > 1000 {
				t.Fatalf("want a short refusal of the query, got %v", err)
			}
			return
		}
		query = strings.TrimSpace(query)
		text := scope.text(query)
		want := strings.Contains(run.WorkflowID, text) || strings.Contains(run.BusinessKey, text) ||
			strings.EqualFold(text, run.RunID)
		if text == "" && query != "" {
			conditions, _ := parse(query)
			if again, err := parse(spell(conditions)); err != nil || !reflect.DeepEqual(again, conditions) {
				t.Fatalf("%s is parsed as %v, %v", spell(conditions), again, err)
			}
			want = meetsAll(run, conditions)
		}
		if found, kept := !filter.Empty && storeFinds(filter.Query, run), filter.Keeps(run); (found && kept) != want {
			t.Fatalf("found by %+v: %t; kept: %t; want %t", filter.Query, found, kept, want)
		}
	})
}

// spell uses no more brackets than it must, so as to stay within their limit.
func spell(conditions []condition) string {
	var parts []string
	for _, c := range conditions {
		var sides []string
		for _, side := range c.anyOf {
			text := spell(side)
			if len(side) == 1 && side[0].anyOf != nil {
				text = "(" + text + ")"
			}
			sides = append(sides, text)
		}
		operator := c.operator
		if c.negated {
			operator = map[string]string{"=": "!=", opIn: "NOT IN", opPresent: "IS NULL"}[operator]
		}
		list, _ := json.Marshal(append([]any{}, c.values...))
		text := string(list[1 : len(list)-1])
		if c.anyOf != nil {
			text = strings.Join(sides, " OR ")
		}
		if c.operator == opIn || (c.anyOf != nil && len(conditions) > 1) {
			text = "(" + text + ")"
		}
		if c.anyOf == nil {
			text = fmt.Sprintf("`%s` %s %s", c.name, operator, text)
		}
		parts = append(parts, text)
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

func meetsAll(run *machine.Summary, all []condition) bool {
	return !slices.ContainsFunc(all, func(c condition) bool {
		if c.anyOf != nil {
			return !slices.ContainsFunc(c.anyOf, func(side []condition) bool { return meetsAll(run, side) })
		}
		return c.negated == meets(run, c, all)
	})
}

// meets is what a condition is documented to mean, unless negated. It compares values, and knows nothing of keys.
func meets(run *machine.Summary, c condition, all []condition) bool {
	texts := map[string]string{
		"WorkflowId": run.WorkflowID, "RunId": run.RunID, "WorkflowType": run.Type, "Module": run.Module,
		"TaskQueue": run.Queue, "BusinessKey": run.BusinessKey,
	}
	items := slices.DeleteFunc(valuesOf(run.SearchAttributes)[c.name], func(v any) bool { return v == nil })
	order := orderOfValues
	builtIn := builtIns[fold(c.name)]
	if len(items) > 0 && SystemAttributes[c.name] == "" {
		builtIn = ""
	}
	switch builtIn {
	case "":
	case "Status":
		items = []any{run.Status, run.Status.Bucket()}
		order = func(a, b any) (int, bool) {
			named := strings.Replace(strings.ToLower(fmt.Sprint(b)), "canceled", "cancelled", 1)
			return cmp.Compare(fmt.Sprint(a), named), true
		}
	case "StartTime", "CloseTime":
		at := map[string]int64{"StartTime": run.StartedAt, "CloseTime": run.ClosedAt}[builtIn]
		if at == 0 {
			return false
		}
		items = []any{time.UnixMicro(at).UTC().Format(time.RFC3339Nano)}
		order = func(a, b any) (int, bool) {
			if day := b.(string); len(day) == len(time.DateOnly) {
				b = day + "T00:00:00Z"
			}
			return orderOfValues(a, b)
		}
	default:
		if c.operator == opPresent {
			return texts[builtIn] != ""
		}
		items = []any{texts[builtIn]}
		order = func(a, b any) (int, bool) { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)), true }
	}
	holds := func(item any, c condition) bool {
		return c.operator == opPresent || slices.ContainsFunc(c.values, func(value any) bool {
			if text, isText := item.(string); c.operator == opPrefix {
				return isText && strings.HasPrefix(text, value.(string))
			}
			n, comparable := order(item, value)
			return comparable && map[string]bool{
				"<": n < 0, "<=": n <= 0, ">": n > 0, ">=": n >= 0, "=": n == 0, opIn: n == 0,
			}[c.operator]
		})
	}
	return slices.ContainsFunc(items, func(item any) bool {
		return holds(item, c) && !slices.ContainsFunc(all, func(other condition) bool {
			if builtIn != "" || other.name != c.name || !c.isBound() || !other.isBound() {
				return false
			}
			_, forward := order(other.values[0], c.values[0])
			_, backward := order(c.values[0], other.values[0])
			return forward && backward && !holds(item, other)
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
