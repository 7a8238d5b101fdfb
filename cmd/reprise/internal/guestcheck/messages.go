package guestcheck

import (
	"encoding/json"

	"github.com/reprise-engine/reprise/sdk/client"
)

// order is one for the workflow mailroom.
type order struct {
	Op     string `json:"op"`
	Stream string `json:"stream"`
	Target string `json:"target"`
	Value  any    `json:"value"`
}

func on(op, stream string) order { return order{Op: op, Stream: stream} }

// mailroom is a run of that workflow, which sends to another.
type mailroom struct {
	*trial
	w    *client.Workflow
	sink string
}

func mailScenario(name string, check func(mailroom)) scenario {
	return scenario{name, func(t *trial) { check(mailroom{t, t.start("mailroom", []order{}), t.start("mailroom", []order{}).ID}) }}
}

func (m mailroom) send(value any) order { return order{"send", "out", m.sink, value} }

func (m mailroom) do(orders ...order) { m.signal(m.w, "do", orders) }

func (m mailroom) post(to *client.Workflow, stream string, payloads ...any) {
	for _, p := range payloads {
		_, err := to.Send(m.ctx, stream, p)
		m.must(err)
	}
}

func (m mailroom) payloads(of *client.Workflow, state string) []raw {
	payloads := []raw{}
	for _, message := range all(m.trial, of.Messages(m.ctx)) {
		if message.State == state {
			payloads = append(payloads, message.Payload)
		}
	}
	return payloads
}

// hasNotes also checks that the query changes no message.
func (m mailroom) hasNotes(want string) {
	before, err := json.Marshal(all(m.trial, m.w.Messages(m.ctx)))
	m.must(err)
	m.same("the notes", m.query(m.w, "notes", nil), want)
	m.same("the messages after a query", all(m.trial, m.w.Messages(m.ctx)), string(before))
}

// hasSent waits until the sink has as many messages as the run has sent, beside those from elsewhere.
func (m mailroom) hasSent(want string, fromElsewhere int) {
	sent := m.payloads(m.w, "sent")
	m.same("what was sent", sent, want)
	var arrived []raw
	m.until(func() bool {
		arrived = m.payloads(m.Workflow(m.sink), "pending")
		return len(arrived) >= fromElsewhere+len(sent)
	})
	m.same("what arrived", arrived[fromElsewhere:], want)
}

func (m mailroom) hasPending(want string) {
	m.same("what is pending", m.payloads(m.w, "pending"), want)
}

var messageScenarios = []scenario{
	mailScenario("an output stream", func(m mailroom) {
		m.do(order{Op: "publish", Stream: "out", Value: raw(awkward)})
		m.same("the chunk", m.firstChunk(m.w), awkward)
	}),
	mailScenario("M1 each turn sends once", func(m mailroom) {
		m.do(m.send(1))
		m.hasSent(`[1]`, 0)
		m.do(m.send(2))
		m.hasNotes(`[]`)
		m.hasNotes(`[]`)
		m.hasSent(`[1,2]`, 0)
		m.do(m.send(3))
		m.hasSent(`[1,2,3]`, 0)
	}),
	mailScenario("M2 a query consumes nothing", func(m mailroom) {
		m.post(m.w, "in", "m1", "m2", "m3")
		m.do(on("receive", "in"))
		m.hasNotes(`["m1"]`)
		m.do(on("receive", "in"))
		m.hasNotes(`["m1","m2"]`)
		m.hasPending(`["m3"]`)
	}),
	mailScenario("M3 a send is known by its step", func(m mailroom) {
		m.do(m.send("x"), m.send("x"))
		m.hasSent(`["x","x"]`, 0)
		m.hasNotes(`[]`)
		m.do(m.send("x"), m.send("x"))
		m.hasSent(`["x","x","x","x"]`, 0)
	}),
	mailScenario("M4 equal messages from elsewhere", func(m mailroom) {
		m.post(m.Workflow(m.sink), "out", "x", "x")
		m.do(m.send("x"))
		m.hasNotes(`[]`)
		m.do(m.send("x"))
		m.hasSent(`["x","x"]`, 2)
	}),
	mailScenario("M5 a stream that an update has kept", func(m mailroom) {
		m.must(m.w.Update(m.ctx, "do", []order{on("keep", "out"), {Op: "send_kept", Target: m.sink, Value: "note:a"}}, nil))
		m.hasNotes(`[]`)
		m.do(order{Op: "send_kept", Target: m.sink, Value: "ref:main"})
		m.hasSent(`["note:a","ref:main"]`, 0)
	}),
	mailScenario("M6 a redrive receives and sends nothing twice", func(m mailroom) {
		m.outside.broken.Store(`"M6"`, true)
		m.post(m.w, "in", "m1")
		m.do(on("receive", "in"), m.send("ref:m1"), order{Op: "remote", Value: "M6"}, on("receive", "in"), on("return", ""))
		for redrives := range 3 {
			if _ = m.ending(m.w, client.StatusFailed); redrives == 0 {
				m.post(m.w, "in", "m2")
			} else if redrives == 2 {
				m.outside.broken.Delete(`"M6"`)
			}
			_, err := m.w.Redrive(m.ctx)
			m.must(err)
		}
		m.same("the result", m.result(m.w), `["m1",["M6"],"m2"]`)
		m.hasSent(`["ref:m1"]`, 0)
	}),
	mailScenario("M7 texts that look alike", func(m mailroom) {
		const want = `["doc:Readme","doc:README","doc:resume","doc:résumé","doc:a","doc:a "]`
		var texts []string
		m.must(json.Unmarshal(raw(want), &texts))
		for _, text := range texts {
			m.post(m.w, text, text)
			m.do(m.send(text))
		}
		for _, text := range texts {
			m.do(on("receive", text))
		}
		m.hasNotes(want)
		m.hasSent(want, 0)
	}),
	mailScenario("M8 an empty read stays empty", func(m mailroom) {
		reads := []order{on("peek", "in"), on("count", "in"), on("take", "in")}
		m.do(reads...)
		m.post(m.w, "in", "late")
		m.hasNotes(`[[],0,[]]`)
		m.do(reads...)
		m.hasNotes(`[[],0,[],["late"],1,["late"]]`)
	}),
	mailScenario("M9 each stream has its own position", func(m mailroom) {
		m.post(m.w, "a", "kept")
		m.signal(m.w, "unheard", 1)
		m.do(on("receive", "b"))
		m.post(m.w, "b", raw(awkward))
		m.hasPending(`["kept"]`)
		m.do(on("receive", "a"))
		m.hasNotes(`[` + awkward + `,"kept"]`)
	}),
	mailScenario("M10 messages outlast continue-as-new", func(m mailroom) {
		m.post(m.w, "in", "m1", "m2", "m3")
		m.do(on("receive", "in"), m.send("x"), on("continue", ""))
		m.do(on("take", "in"), m.send("x"), on("return", ""))
		m.same("the result", m.result(m.w), `[["m2","m3"]]`)
		m.hasSent(`["x","x"]`, 0)
	}),
	mailScenario("M11 queries and validators only read", func(m mailroom) {
		const want = `["read_only","read_only","read_only","read_only",["m1","m2"],2]`
		m.post(m.w, "in", "m1", "m2")
		events := len(all(m.trial, m.w.History(m.ctx)))
		m.same("the query's probe", m.query(m.w, "probe", "in"), want)
		m.same("the validator's probe", m.refused("the update", m.w.Update(m.ctx, "probe", "in", nil), "update_validator_rejected").Failure.Details, want)
		m.same("the number of events", len(all(m.trial, m.w.History(m.ctx))), `%d`, events)
		m.hasSent(`[]`, 0)
		m.hasPending(`["m1","m2"]`)
	}),
}
