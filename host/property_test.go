package host_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/host"
	"github.com/reprise-engine/reprise/sdk/client"
)

var firstSeed = flag.Uint64("seed", 1, "the first seed of the property test")

func TestRandomMixAgreesWithASimpleModel(t *testing.T) {
	for i := range uint64(sized(3, 6)) {
		seed := *firstSeed + i
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Logf("repeat with -seed %d", seed)
			m := &model{stage: newStage(t, snapshotEvery(int64(3+i*i))), Rand: rand.New(rand.NewPCG(seed, 0)), pending: map[string][]string{}}
			m.w, m.sender = m.run("w", "serve"), m.run("sender", "serve")
			m.editions = []string{m.edition(1), m.edition(2)}
			for range sized(80, 400) {
				m.move()
			}
			m.compare()
			for stream, pending := range m.pending {
				m.do(m.w, m.take(stream, len(pending)+1))
			}
			m.compare()
			m.equal("messages consumed", len(m.mail("w", "consumed")), m.posted)
		})
	}
}

// model makes random moves on the workflow w, and keeps what they should add up to.
type model struct {
	*stage
	*rand.Rand
	w, sender *client.Workflow
	editions  []string

	posted  int
	pending map[string][]string
	notes   []string
	sent    []string
}

func (m *model) move() {
	stream := []string{"a", "b"}[m.IntN(2)]
	switch roll := m.IntN(100); {
	case roll < 20:
		m.arrive(stream)
	case roll < 30:
		m.do(m.sender, "send w "+stream+" "+m.newMessage(stream))
		m.settle()
	case roll < 50:
		m.do(m.w, m.work(stream))
	case roll < 62:
		m.update(m.w, m.work(stream))
	case roll < 68:
		_, err := m.tryUpdate(m.w, change{Check: "note x; everything; fail", Do: "take a 1"})
		m.refused(err, "update_validator_rejected")
	case roll < 78:
		m.compare()
	case roll < 82:
		_, err := m.Workflow(m.w.ID).Upgrade(m.ctx, m.editions[m.IntN(2)], plainly)
		m.check(err)
	case roll < 88:
		m.do(m.w, m.work(stream)+"; continue { serve }")
		m.notes = nil
	case roll < 97:
		m.failAndRedrive(stream)
	default:
		// The next host keeps its runs, evicts them always, or has room for about one.
		cache := []int64{0, 1, 12 << 20}[m.IntN(3)]
		m.restart(func(c *host.Config) { c.Limits.CacheBytes = cache })
		m.clock.skip(host.DefaultLease)
	}
}

func (m *model) newMessage(stream string) string {
	m.posted++
	text := fmt.Sprint(stream, m.posted)
	m.pending[stream] = append(m.pending[stream], text)
	return text
}

func (m *model) arrive(stream string) {
	text := m.newMessage(stream)
	for range 1 + m.IntN(2) {
		m.send(m.w, stream, text, client.Key(text))
	}
}

// work returns a statement that does not wait, and applies it to the model.
func (m *model) work(stream string) string {
	switch roll := m.IntN(4); {
	case roll == 0:
		m.sent = append(m.sent, fmt.Sprint("s", len(m.sent)/2))
		return "send sink in " + m.sent[len(m.sent)-1]
	case roll == 1 && len(m.pending[stream]) > 0:
		m.notes, m.pending[stream] = append(m.notes, m.pending[stream][0]), m.pending[stream][1:]
		return "receive " + stream
	case roll == 2:
		m.notes = append(m.notes, fmt.Sprint(len(m.pending[stream])))
		return "count " + stream
	default:
		return m.take(stream, 1+m.IntN(3))
	}
}

func (m *model) take(stream string, limit int) string {
	count := min(limit, len(m.pending[stream]))
	m.notes, m.pending[stream] = append(m.notes, bracketed(m.pending[stream][:count])), m.pending[stream][count:]
	return fmt.Sprint("take ", stream, " ", limit)
}

func bracketed(texts []string) string { return "[" + strings.Join(texts, ",") + "]" }

// failAndRedrive receives and fails. A redrive from that receive makes it anew, and sees what has come since.
func (m *model) failAndRedrive(stream string) {
	m.service.set("flaky", broken)
	m.do(m.w, m.work(stream)+"; take "+stream+" 2; call flaky")
	anew := m.IntN(2) == 0
	if !anew {
		m.take(stream, 2)
	}
	m.untilFailed(m.w)
	m.arrive(stream)
	for range m.IntN(3) {
		m.redrive(m.w)
		m.untilFailed(m.w)
	}
	m.service.set("flaky", working)
	if anew {
		m.redrive(m.w, client.FromStep(m.redrive(m.w, client.DryRun())-1))
		m.take(stream, 2)
	} else {
		m.redrive(m.w)
	}
	m.notes = append(m.notes, "flaky")
	m.untilTrace(m.w, strings.Join(m.notes, " "))
}

func (m *model) compare() {
	m.t.Helper()
	m.equal("trace", m.trace(m.w), strings.Join(m.notes, " "))
	m.equal("pending", m.ask(m.w, "peek a 999; peek b 999"), bracketed(m.pending["a"])+" "+bracketed(m.pending["b"]))
	m.equal("rows that are pending", slices.Sorted(slices.Values(m.mail("w", "pending"))),
		slices.Sorted(slices.Values(slices.Concat(m.pending["a"], m.pending["b"]))))
	m.settle()
	m.hasMail("w", "sent", m.sent...)
	m.hasMail("sink", "pending", m.sent...)
}
