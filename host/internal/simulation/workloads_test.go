package simulation

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/reprise-engine/reprise/sdk/client"
)

type workload struct {
	name string
	run  func(*user)
	// alone means that a world has at most one.
	alone bool
}

var workloads = []workload{
	{"ledger", keepLedger, false}, {"ledger", keepLedger, false}, {"steps", takeSteps, false}, {"steps", takeSteps, false},
	{"fan-out", fanOut, false}, {"scarce", shareScarceActivity, true}, {"talk", converse, false}, {"inbox", fillInbox, false},
	{"family", raiseChildren, false}, {"chain", continueAsNew, false}, {"redrive", failAndRedrive, false}, {"blocked", blockAndMend, false},
	{"stop", stopRun, false}, {"relay", runRelay, false}, {"courier", runOnWorkers, false}, {"schedule", fireSchedule, false},
	{"stream", followStream, false}, {"retention", outliveRetention, true}, {"exact", keepBytesExact, false},
	{"namespace", makeAndDeleteNamespace, false}, {"kinds", changeKinds, false},
}

func takeSteps(u *user) {
	var script, words []string
	for range between(3, 8) {
		word := u.token()
		step := oneOf(
			[2]string{"work " + word, word},
			[2]string{"work " + word + " fails=2 takes=200ms", word},
			[2]string{"work " + word + " takes=3s", word},
			[2]string{"work " + word + oneOf("", "", "", "", " fails=104 pause=1ms"), word},
			[2]string{"work " + word + " calls=" + service, word},
			[2]string{"work x secret=token", "opened"},
			[2]string{"remote shout " + word, strings.ToUpper(word)},
			[2]string{"carry " + word + oneOf("", " fails=2"), word},
			[2]string{"nap 700ms; note " + word, word},
			[2]string{"dice; note " + word, word},
			[2]string{"try { work x fails=999999 pause=400ms total=1s }", "!timeout"},
			[2]string{"try { within 300ms { work x takes=1h attempt=2h } }; note " + word, "!timeout " + word},
		)
		script, words = append(script, step[0]), append(words, step[1])
	}
	w := u.run(u.id, strings.Join(script, "; ")+"; tag Stage=done")
	u.endsWith(w, words...)
	listed := false
	for run, err := range u.List(u.ctx, client.Filter{Query: `Stage = "done"`}) {
		u.check(err)
		listed = listed || run.WorkflowID == u.id
	}
	u.require(listed, "a search does not find the run")
}

func fanOut(u *user) { u.runAtOnce(u.id, oneOf(3, 6, 6, 36), oneOf("work", "carry", "remote shout")) }

func shareScarceActivity(u *user) {
	u.slots = int64(between(1, 3))
	u.check(u.LimitActivity(u.ctx, "scarce", u.slots))
	var runs []func()
	for i := range 4 {
		runs = append(runs, func() {
			u.think()
			u.runAtOnce(fmt.Sprint(u.id, i), 4, "remote scarce")
		})
	}
	u.together(runs...)
}

func (u *user) runAtOnce(id string, width int, verb string) {
	var script string
	var words []string
	for i := range width {
		script, words = script+fmt.Sprintf("go { %s %d }; ", verb, i), append(words, fmt.Sprint(i))
	}
	got := strings.Fields(u.result(u.run(id, script+"join")))
	u.equal("the results", fmt.Sprint(slices.Sorted(slices.Values(got))), fmt.Sprint(slices.Sorted(slices.Values(words))))
}

// converse sends numbers and then a signal, perhaps before the reader has a run, and through an inbox that fills.
func converse(u *user) {
	bursts, each := between(1, 3), between(1, 4)
	reader, writer := u.id+"reader", u.id+"writer"
	u.together(func() {
		w := u.run(writer, fmt.Sprintf("repeat %d { repeat %d { send-next %s in }; nap 200ms }; receive back; signal %[3]s go last", bursts, each, reader))
		u.endsWith(w, "thanks")
	}, func() {
		u.think()
		w := u.run(reader, fmt.Sprintf("repeat %d { receive-next in }; repeat 2 { send %s back thanks key=once }; wait go; count in", bursts*each, writer))
		u.endsWith(w, "last", "0")
	})
	inbound := 0
	for message, err := range u.Workflow(writer).Messages(u.ctx) {
		if u.check(err); message.Direction == "inbound" {
			inbound++
		}
	}
	u.equal("the number of replies", inbound, 1)
}

// fillInbox has two callers send the same messages, each of which would start the run.
func fillInbox(u *user) {
	words := []string{u.token(), u.token(), u.token()}
	w := u.Workflow(u.id)
	start := client.OrStart("script", "send "+u.id+" late x life=1s; ready in; peek in 1; repeat 3 { receive in }; nap 2s; wait go; count in; take late 1", client.IfIDTaken("fail"))
	sendAll := func() {
		for _, word := range words {
			u.think()
			u.send(w, word, client.Key(word), start)
		}
	}
	u.together(sendAll, sendAll)
	u.signal(w, "go", "go")
	u.endsWith(w, slices.Concat([]string{"ready", "[" + words[0] + "]"}, words, []string{"go", "0", "[]"})...)
}

func raiseChildren(u *user) {
	kid, word := u.id+"kid", u.token()
	switch between(1, 7) {
	case 1:
		u.endsWith(u.run(u.id, fmt.Sprintf("child { work %s; continue { child { nap 100ms; note deep } } }", word)), "((deep))")
	case 2:
		u.endsWith(u.run(u.id, fmt.Sprintf("start %s { wait go }; signal %[1]s go %s; result %[1]s", kid, word)), "started:"+kid, "("+word+")")
	case 3:
		u.endsWith(u.run(u.id, fmt.Sprintf("start %s { guard { work undo; wait never } }; cancel %[1]s; try { result %[1]s }", kid)), "started:"+kid, "!cancelled")
		u.equal("the child's trace", u.query(u.Workflow(kid), "trace", nil), "undo")
	case 4:
		policy := oneOf([2]string{"cancel", client.StatusCancelled}, [2]string{"terminate", client.StatusTerminated})
		u.endsWith(u.run(u.id, fmt.Sprintf("start %s close=%s { wait never }", kid, policy[0])), "started:"+kid)
		u.stops(u.Workflow(kid), policy[1])
	case 5:
		u.endsWith(u.run(u.id, "try { child timeout=1s { wait never } }; try { child { fail } }; try { child type=typed { x } }; try { signal nobody go x }"),
			"!timeout !scripted !invalid_input !instance_not_found")
	case 6:
		w := u.run(u.id, fmt.Sprintf("start %s { wait never }; try { result %[1]s }", kid))
		u.untilNoted(w, kid)
		u.check(u.Workflow(kid).Terminate(u.ctx, ""))
		u.endsWith(w, "started:"+kid, "!terminated")
	default:
		u.endsWith(u.run(u.id, fmt.Sprintf("child %s { note first }; try { child %[1]s { note no } }; child %[1]s taken=reuse-closed { note second }", kid)),
			"(first) !instance_already_started (second)")
	}
}

// continueAsNew has each run pass on one signal and one message, which may come during any earlier run.
func continueAsNew(u *user) {
	var script string
	var words []string
	for range between(2, 4) {
		script, words = "wait next; pass "+u.id+"sink in; receive in; pass "+u.id+"sink in; continue { "+script+" }", append(words, u.token(), u.token())
	}
	w, sink := u.run(u.id, script), u.run(u.id+"sink", fmt.Sprintf("repeat %d { receive in }", len(words)))
	u.together(func() {
		for i := 0; i < len(words); i += 2 {
			u.think()
			u.signal(w, "next", words[i])
		}
	}, func() {
		for i := 1; i < len(words); i += 2 {
			u.think()
			u.send(w, words[i])
		}
	})
	u.endsWith(sink, words...)
	u.endsWith(w)
}

// failAndRedrive has a child end, and a message come, around the failure.
func failAndRedrive(u *user) {
	kid, word, first, second := u.id+"kid", u.token(), u.token(), u.token()
	w := u.run(u.id, fmt.Sprintf("start %s { nap %dms; note kid }; send %ssink in once; receive in; remote flaky %s; receive in; result %[1]s", kid, between(1, 2000), u.id, word))
	u.send(w, first)
	for range between(0, 1) {
		u.stops(w, client.StatusFailed)
		_, err := w.Redrive(u.ctx)
		u.check(err)
	}
	u.stops(w, client.StatusFailed)
	u.send(w, second)
	u.mended[word] = true
	_, err := w.Redrive(u.ctx)
	u.check(err)
	u.endsWith(w, "started:"+kid, first, strings.ToUpper(word), second, "(kid)")
	u.endsWith(u.run(u.id+"sink", "receive in; nap 1s; count in"), "once", "0")
}

func (u *user) upgrade(w *client.Workflow, edition int) {
	upgraded, err := w.Upgrade(u.ctx, u.code.modules[edition-1].Hash(), client.UpgradeOptions{})
	u.acknowledged(err, w.ID, "WorkflowUpgraded")
	u.require(upgraded.Outcome == client.OutcomeUpgraded, "the upgrade has ended as %+v", upgraded)
}

// outwaitRepeats returns once no earlier request or commit can still be on its way.
func (u *user) outwaitRepeats() {
	u.until(func() bool { return !u.stormy() })
	u.sleep(2 * longestDelay)
}

// blockAndMend has code crash or go over a limit, which must drop its commands and keep its inputs.
func blockAndMend(u *user) {
	fault := oneOf("misbehave panic", fmt.Sprintf("repeat %d { count in }", mostCommands+1))
	first, second := u.token(), u.token()
	w := u.run(u.id, fmt.Sprintf("go { work slow takes=1s }; wait go; send %ssink in once; edition 1 { %s }; join; wait go; receive in", u.id, fault))
	u.equal("the refusal of a number", reasonOf(w.Signal(u.ctx, "go", 7)), "invalid_signal_arguments")
	u.signal(w, "go", first)
	u.stops(w, client.StatusBlocked)
	u.together(func() { u.signal(w, "go", second) }, func() { u.send(w, "mail") }, func() { u.upgrade(w, 2) })
	u.equal("the result", strings.ReplaceAll(u.result(w), "slow ", ""), first+" "+second+" mail")
	u.endsWith(u.run(u.id+"sink", "receive in; nap 1s; count in"), "once", "0")
}

func stopRun(u *user) {
	busy := oneOf("work x takes=1h attempt=2h", "remote unserved x", "nap 9000h", "receive never")
	switch script := "guard { work undo; " + busy + " }"; between(1, 4) {
	case 1:
		w := u.run(u.id, script)
		u.think()
		u.acknowledged(w.Cancel(u.ctx, "enough"), u.id, "enough")
		u.stops(w, client.StatusCancelled)
		u.equal("the trace", u.query(w, "trace", nil), "undo")
	case 2:
		w := u.run(u.id, script)
		u.think()
		u.acknowledged(w.Terminate(u.ctx, "enough"), u.id, "enough")
		u.stops(w, client.StatusTerminated)
		u.equal("the trace", u.query(w, "trace", nil), "")
	case 3:
		u.stops(u.run(u.id, script, client.RunTimeout(time.Second)), client.StatusFailed)
	default:
		w := u.run(u.id, "work again fails=1 pause=9000h")
		u.until(func() bool {
			_, err := w.RetryNow(u.ctx, 0)
			return reasonOf(err) == "run_not_active"
		})
		u.endsWith(w, "again")
	}
}

func fireSchedule(u *user) {
	const runs = 3
	id, word := fmt.Sprintf("every-%x", u.id), u.token()
	_, err := u.CreateSchedule(u.ctx, id, client.ScheduleSettings{
		Spec:    &client.ScheduleSpec{Intervals: []client.Interval{{Every: "1s"}}},
		Action:  &client.ScheduleAction{Type: "script", Input: json.RawMessage(`["nap 1200ms; send ` + u.id + ` in ` + word + `"]`)},
		Overlap: oneOf("skip", "buffer_one", "buffer_all", "allow_all"), MaxRuns: new(int64(runs)),
	})
	u.check(err)
	u.endsWith(u.run(u.id, "repeat 3 { receive in }; nap 3s; count in"), word, word, word, "0")
	u.until(func() bool {
		s, err := u.Schedule(u.ctx, id)
		u.check(err)
		u.require(s.Fires <= runs, "the schedule has fired %d times", s.Fires)
		return s.Status == "exhausted"
	})
}

// followStream checks that a reader who drops the chunks of earlier attempts sees each once.
func followStream(u *user) {
	w := u.run(u.id, "publish out a; work x emit=b fails=1 takes=300ms; publish out c; nap 300ms; work y emit=d")
	byStep := map[int64]client.Chunk{}
	var offset int64
	for chunk, err := range w.Follow(u.ctx, "out", 0) {
		u.check(err)
		offset++
		u.equal("the offset", chunk.Offset, offset)
		earlier, repeated := byStep[chunk.Step]
		u.require(!repeated || chunk.Attempt > earlier.Attempt, "%+v came after %+v", chunk, earlier)
		byStep[chunk.Step] = chunk
	}
	var text string
	for _, step := range slices.Sorted(maps.Keys(byStep)) {
		text += string(byStep[step].Payload)
	}
	u.equal("the stream", text, `"a""b""c""d"`)
}

// outliveRetention has a workflow's first run deleted while its second is open, and then all of it.
func outliveRetention(u *user) {
	u.enter(fleeting)
	first, second := u.token(), u.token()
	w := u.run(u.id, "receive in; publish out x; child { work y }; continue { note second; wait go; receive in }")
	u.send(w, first)
	u.send(w, second)
	u.untilNoted(w, "second")
	expireAllBut := func(runs int) {
		u.outwaitRepeats()
		u.jumpClocks(2 * retention)
		u.storm(15 * time.Second)
		u.until(func() bool { return u.store.Count(fleeting).Runs == runs && u.store.Count(fleeting).Workflows == runs })
	}
	expireAllBut(1)
	u.signal(w, "go", "go")
	u.endsWith(w, "second", "go", second)
	expireAllBut(0)
	u.equal("the number of workflows with events or messages", u.store.Count(fleeting).Events+u.store.Count(fleeting).Messages, 0)
}

func keepBytesExact(u *user) {
	if oneIn(8) {
		_, err := u.Deploy(u.ctx, u.code.editions[0], client.DeployOptions{
			Secrets: []string{"token"}, AllowHTTP: []string{service}, Env: map[string]string{"ID": u.id},
		})
		u.check(err)
	}
	const value = `{"z":9223372036854775807,"a":"\u0000<é>\\","n":1.50}`
	var result json.RawMessage
	_, err := u.Execute(u.ctx, "echo", json.RawMessage(value), &result, client.ID(u.id))
	u.check(err)
	u.equal("the echo", string(result), value)
}

func makeAndDeleteNamespace(u *user) {
	name := fmt.Sprintf("n%x", u.id)
	_, err := u.CreateNamespace(u.ctx, name, client.NamespaceSettings{})
	u.check(err)
	u.enter(name)
	u.check(u.SetSecret(u.ctx, "key", []byte("value")))
	_, err = u.Start(u.ctx, "relay", nil, client.ID(u.id), client.Queue("unserved"))
	u.check(err)
	u.equal("the refusal", reasonOf(u.DeleteNamespace(u.ctx, name)), "namespace_has_open_runs")
	// What is deleted takes its request IDs along.
	u.outwaitRepeats()
	u.check(u.Workflow(u.id).Terminate(u.ctx, ""))
	u.storm(5 * time.Second)
	// The network's copy of the request may be the first to finish.
	err = u.DeleteNamespace(u.ctx, name)
	u.require(err == nil || reasonOf(err) == "namespace_not_found", "%v", err)
	u.until(func() bool { return !u.stormy() })
	u.equal("the number of rows left", u.store.Count(name).Records+u.store.Count(name).Runs+u.store.Count(name).Workflows, 0)
}
