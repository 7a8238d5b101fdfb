package roster_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/host/internal/expect"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/memstore"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/roster"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/wasm/history"
)

const ns = "default"

var stale = roster.StaleAfter.Microseconds() + 1

// twoHosts returns two rosters in one store.
func twoHosts() (a, b *roster.Roster) {
	s := rows.Store{Store: memstore.New()}
	return roster.New(s), roster.New(s)
}

func ids(workers []*roster.Worker) (ids string) {
	for _, w := range workers {
		ids += w.ID
	}
	return ids
}

func TestRegisteringAgainReplacesTheEarlierIncarnation(t *testing.T) {
	ctx, first, second := t.Context(), &roster.Worker{ID: "w"}, &roster.Worker{ID: "w"}
	a, b := twoHosts()
	expect.NoError(t, a.Register(ctx, ns, first, 1))
	expect.NoError(t, b.Register(ctx, ns, second, 2))
	expect.Equal(t, "the first is touched", expect.Must(a.Touch(ctx, ns, first, 3))(t), false)
	expect.Equal(t, "the first is removed", expect.Must(a.Remove(ctx, ns, first))(t), false)
	expect.Equal(t, "the second is touched", expect.Must(a.Touch(ctx, ns, second, 3))(t), true)
	expect.Equal(t, "found", expect.Must(a.Find(ctx, ns, "w"))(t), second)
	expect.Equal(t, "found in another namespace", expect.Must(a.Find(ctx, "other", "w"))(t), nil)
}

func TestLiveWorkerCannotChangeItsCodeUnderOneID(t *testing.T) {
	r, _ := twoHosts()
	register := func(fingerprint string, now int64) error {
		w := &roster.Worker{ID: "w", Fingerprints: map[string]string{"order": fingerprint}}
		return r.Register(t.Context(), ns, w, now)
	}
	expect.NoError(t, register("a", 0))
	expect.NoError(t, register("a", 0))
	expect.Refused(t, register("b", stale-1), problem.DefinitionChanged, `"order"`)
	expect.NoError(t, register("b", stale))
}

func TestLiveSeesAtOnceWhoComesAndGoesThroughAnotherHost(t *testing.T) {
	ctx, x, y := t.Context(), &roster.Worker{ID: "x"}, &roster.Worker{ID: "y"}
	a, b := twoHosts()
	live := func(now int64) string { return ids(expect.Must(a.Live(ctx, ns, now))(t)) }
	expect.NoError(t, b.Register(ctx, ns, x, 0))
	expect.Equal(t, "one", live(0), "x")
	expect.NoError(t, b.Register(ctx, ns, y, 1))
	expect.Equal(t, "the newest first", live(1), "yx")
	expect.Equal(t, "once the first is stale", live(stale), "y")
	expect.Must(b.Touch(ctx, ns, x, stale))(t)
	expect.Equal(t, "once it is back", live(stale), "yx")
	expect.Must(b.Remove(ctx, ns, y))(t)
	expect.Equal(t, "once the second has left", live(stale), "x")
}

func TestWorkerIsForgottenAfterADayButNotItsTypes(t *testing.T) {
	ctx, day := t.Context(), 24*time.Hour.Microseconds()
	r, _ := twoHosts()
	expect.NoError(t, r.Register(ctx, ns, &roster.Worker{ID: "x", Queue: "old", Workflows: []string{"order", "part"}}, 0))
	expect.NoError(t, r.Register(ctx, ns, &roster.Worker{ID: "y", Queue: "new", Workflows: []string{"order"}}, 1))
	expect.Equal(t, "listed", ids(expect.Must(r.List(ctx, ns, day+1))(t)), "y")
	expect.Equal(t, "found", expect.Must(r.Find(ctx, ns, "x"))(t), nil)
	expect.Equal(t, "queues", expect.Must(r.LastQueues(ctx, ns))(t), map[string]string{"order": "new", "part": "old"})
}

func TestPromotedBuildIsChosenAndADrainingOneIsNot(t *testing.T) {
	r, _ := twoHosts()
	newer, older := &roster.Worker{Queue: "q", Build: "v2"}, &roster.Worker{Queue: "q", Build: "v1"}
	for _, c := range []struct {
		rollout roster.Rollout
		want    *roster.Worker
	}{
		{roster.Rollout{}, newer},
		{roster.Rollout{Draining: map[string]int64{"v2": 1}}, older},
		{roster.Rollout{Draining: map[string]int64{"v1": 1, "v2": 1}}, nil},
		{roster.Rollout{Promoted: "v1", PromotedAt: 1}, older},
		{roster.Rollout{Promoted: "gone", PromotedAt: 1}, newer},
	} {
		expect.Must(r.EditRollout(t.Context(), ns, "q", func(r *roster.Rollout) error { *r = c.rollout; return nil }))(t)
		expect.Equal(t, fmt.Sprint(c.rollout), expect.Must(r.Choose(t.Context(), ns, []*roster.Worker{newer, older}))(t), c.want)
	}
}

func TestWorkerServesOnlyItsQueueTypesAndCode(t *testing.T) {
	w := &roster.Worker{
		Queue: "q", Build: "v1", Workflows: []string{"order"}, Activities: []string{"ship"},
		Fingerprints: map[string]string{"order": "f"}, Capabilities: []string{roster.ValidatesUpdates},
		Contracts: map[string]*history.Contract{"order": {Validators: []string{"set"}}},
	}
	const activity, decide, query, validate = machine.RunActivity, machine.Decide, machine.Query, machine.Validate
	for route, want := range map[machine.Route]bool{
		{Kind: activity, Type: "ship"}:              true,
		{Kind: activity, Type: "ship", Queue: "q"}:  true,
		{Kind: activity, Type: "ship", Queue: "r"}:  false,
		{Kind: activity, Type: "order", Queue: "q"}: false,

		{Kind: decide, Type: "order"}:                                            false,
		{Kind: decide, Type: "order", Queue: "q"}:                                true,
		{Kind: decide, Type: "order", Queue: "q", Pin: history.Pin{Build: "v1"}}: true,
		{Kind: decide, Type: "order", Queue: "q", Pin: history.Pin{Build: "v2"}}: false,

		{Kind: query, Type: "order", Queue: "q", Pin: history.Pin{Fingerprint: "f"}}: true,
		{Kind: query, Type: "order", Queue: "q", Pin: history.Pin{Fingerprint: "g"}}: false,

		{Kind: validate, Type: "order", Queue: "q", Update: "set"}:   true,
		{Kind: validate, Type: "order", Queue: "q", Update: "other"}: false,
	} {
		got := []bool{w.Serves(route), slices.Contains(w.Routes(route.Kind), route)}
		expect.Equal(t, fmt.Sprint(route), got, []bool{want, want})
	}
	w.Capabilities = nil
	expect.Equal(t, "validations without the capability", w.Routes(validate), nil)
}
