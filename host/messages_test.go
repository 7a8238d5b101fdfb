package host_test

import (
	"context"
	"fmt"
	"math"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/host"
	"github.com/reprise-engine/reprise/sdk/client"
)

func TestM1QueriesBetweenTurnsSendNothing(t *testing.T) {
	staged(t, func(s *stage) {
		w := s.run("a", "serve")
		for i, count := range []int{1, 2, 2, 2, 3} {
			if before := s.messageRows("a", "b"); i == 2 || i == 3 {
				s.equal("the query's send", s.ask(w, "try { send b in x }"), "!read_only")
				s.equal("rows after a query", s.messageRows("a", "b"), before)
			} else {
				s.do(w, "send b in x")
			}
			s.settle()
			s.equal("outbound and inbound", []int{len(s.mail("a", "sent")), len(s.mail("b", "pending"))}, []int{count, count})
		}
	})
}

func TestM2QueryBetweenReceivesConsumesNothing(t *testing.T) {
	staged(t, func(s *stage) {
		w := s.run("a", "serve")
		s.post(w, "in", "m1", "m2", "m3")
		s.do(w, "receive in")
		s.equal("the query", s.trace(w), "m1")
		s.hasMail("a", "pending", "m2", "m3")
		s.do(w, "receive in")
		s.equal("received", s.trace(w), "m1 m2")
		s.hasMail("a", "pending", "m3")
	})
}

func TestM3SendIsKnownByItsStep(t *testing.T) {
	staged(t, func(s *stage) {
		w := s.run("a", "serve")
		for _, count := range []int{2, 4} {
			s.do(w, "send b in same; send b in same")
			s.trace(w)
			s.settle()
			s.equal("outbound and inbound", []int{len(s.mail("a", "sent")), len(s.mail("b", "pending"))}, []int{count, count})
		}
	})
}

func TestM4LookalikesFromOutsideHideNoSend(t *testing.T) {
	staged(t, func(s *stage) {
		w, peer := s.run("a", "serve"), s.run("b", "serve")
		s.post(w, "in", "same", "same")
		s.post(peer, "in", "same", "same")
		s.do(s.run("c", "serve"), "send b in same")
		for turn := 1; turn <= 3; turn++ {
			s.do(w, "send b in same")
			s.trace(w)
			s.settle()
			s.equal("outbound and inbound", []int{len(s.mail("a", "sent")), len(s.mail("b", "pending"))}, []int{turn, 3 + turn})
		}
	})
}

func TestM5KeptStreamIsNotReadOnlyAfterAReplay(t *testing.T) {
	staged(t, func(s *stage) {
		w := s.run("a", "serve")
		s.update(w, "keep notes; send-kept b note:a")
		s.restart()
		s.equal("the kept stream in a query", s.ask(w, "try { send-kept b ref:query }"), "!read_only")
		s.do(w, "send-kept b ref:main")
		s.settle()
		s.hasMail("a", "sent", "note:a", "ref:main")
		s.hasMail("b", "pending", "note:a", "ref:main")
	})
}

func TestM6RedriveRepeatsNoReceiveOrSend(t *testing.T) {
	for _, links := range []int{1, sized(40, 1000)} {
		t.Run(fmt.Sprint(links, " redrives"), func(t *testing.T) {
			staged(t, func(s *stage) {
				s.service.set("ship", broken)
				w := s.run("a", "receive in; refer b out; call ship; receive in")
				s.post(w, "in", "m1")
				s.untilFailed(w)
				s.post(w, "in", "m2")
				s.settle()
				var first usage
				for link := 1; link < links; link++ {
					s.service.set("ship", held)
					s.watched.take()
					s.redrive(w)
					s.untilCalled("ship", link+1)
					cost := s.watched.take()
					s.service.set("ship", broken)
					s.untilFailed(w)
					if link == 2 {
						first = cost
					} else if link > 2 {
						s.costsNoMore(fmt.Sprint("redrive ", link), cost, first)
						s.atMost("events read", cost.eventRows, first.eventRows)
					}
				}
				s.service.set("ship", working)
				s.redrive(w)
				s.equal("result", s.result(w), "m1 ship m2")
				s.settle()
				s.hasMail("a", "sent", "ref:m1")
				s.hasMail("b", "pending", "ref:m1")
				s.hasMail("a", "consumed", "m1", "m2")
				s.equal("runs", len(s.runs(w)), links+1)
			})
		})
	}
}

func TestM7NamesAndContentAreComparedExactly(t *testing.T) {
	names := []string{"doc:Readme", "doc:README", "doc:resume", "doc:résumé", "doc:a", "doc:a "}
	staged(t, func(s *stage) {
		w, keyed := s.run("a", "serve"), s.run("keyed", "serve")
		for _, name := range names {
			s.do(w, fmt.Sprintf("send content in %[1]s; send streams %[1]s %[1]s; send keys in %[1]s key=%[1]s; send %[1]s in %[1]s", url.PathEscape(name)))
			s.send(keyed, "in", name, client.Key(name))
		}
		s.restart()
		s.do(w, "note replayed")
		s.settle()
		s.equal("sent", len(s.mail("a", "sent")), 4*len(names))
		for _, target := range []string{"content", "streams", "keys", "keyed"} {
			s.hasMail(target, "pending", names...)
			ids := map[string]bool{}
			for _, m := range s.messages(target) {
				ids[m.ID] = true
			}
			s.equal("distinct IDs", len(ids), len(names))
		}
		streams := s.run("streams", "serve")
		for _, name := range names {
			s.equal("the stream "+name, s.ask(streams, "peek "+url.PathEscape(name)+" 9"), "["+name+"]")
			s.equal("the workflow "+name, s.result(s.run(name, "take in 9")), "["+name+"]")
		}
	})
}

func TestM8EmptyReadsReplayAsEmpty(t *testing.T) {
	staged(t, func(s *stage) {
		w := s.run("a", "take in 1; peek in 1; count in; serve")
		s.post(w, "in", "m1")
		s.restart()
		s.equal("replayed", s.trace(w), "[] [] 0")
		s.do(w, "count in; peek in 1; take in 1; return")
		s.equal("result", s.result(w), "[] [] 0 1 [m1] [m1]")
	})
}

func TestM9EachStreamHasItsOwnPosition(t *testing.T) {
	staged(t, func(s *stage) {
		w := s.run("w", "serve")
		s.post(w, "a", "a1")
		s.post(w, "b", "b1", "b2")
		s.signal(w, "a", "a signal of the stream's name")
		s.do(w, "receive b")
		s.do(w, "take b 9; count a")
		s.hasMail("w", "pending", "a1")
		s.do(w, "receive a; return")
		s.equal("result", s.result(w), "b1 [b2] 1 a1")
	})
}

func TestM10PendingMessagesOutliveContinueAsNew(t *testing.T) {
	staged(t, func(s *stage) {
		w := s.run("a", "send b in same; serve")
		s.post(w, "in", "m1", "m2", "m3")
		s.do(w, "receive in; continue { send b in same; receive in; take in 9; take in 9 }")
		s.equal("result", s.result(w), "m2 [m3] []")
		s.settle()
		s.hasMail("a", "consumed", "m1", "m2", "m3")
		s.hasMail("b", "pending", "same", "same")
	})
}

// outcomesOfARead is what the verb "everything" notes in a query or a validator.
const outcomesOfARead = "activity:read_only cancel_step:read_only child:read_only signal:read_only side_effect:read_only " +
	"patched:read_only finish_update:read_only continue_as_new:read_only set_attributes:read_only send:read_only publish:read_only receive:read_only " +
	"complete:read_only fail:read_only heartbeat:read_only emit:read_only secret:read_only " +
	"http_request:read_only http_send:read_only http_read:read_only http_close:read_only " +
	"peek:ok count:ok info:ok replaying:ok log:ok backlog:ok"

func TestM11ReadsCanOnlyPeekAndCount(t *testing.T) {
	staged(t, func(s *stage) {
		w := s.run("a", "serve")
		s.post(w, "in", "m1", "m2")
		before := s.dump()
		for script, want := range map[string]string{
			"everything":          outcomesOfARead,
			"peek in 9; count in": "[m1,m2] 2",
			"note n; try { send b in x }; try { refer b in }; try { publish out x }; try { take in 1 }; try { receive in };" +
				"try { call x }; try { child kid {} }; try { signal b do x }; count in": "n " + strings.Repeat("!read_only ", 8) + "2",
		} {
			s.equal("in a query", s.ask(w, script), want)
			_, err := s.tryUpdate(w, change{Check: script + "; fail"})
			s.refused(err, "update_validator_rejected", "failed after: "+want)
		}
		s.equal("the database", s.dump(), before)
	})
}

func TestM12KeyStoresAMessageOnce(t *testing.T) {
	staged(t, func(s *stage) {
		w := s.run("a", "serve")
		first := s.send(w, "in", "m1", client.Key("k"))
		s.do(w, "receive in")
		again := s.send(w, "in", "m1", client.Key("k"))
		s.equal("the repeat", []any{again.MessageID, again.Position, again.Duplicate}, []any{first.MessageID, first.Position, true})
		_, err := s.Workflow("a").Send(s.ctx, "in", "other", client.Key("k"))
		s.refused(err, "message_identity_conflict")
		s.hasMail("a", "pending")

		s.do(w, "send b in x key=k; send b in x key=k")
		s.do(w, "send b in x key=k; try { send b in other key=k }")
		s.equal("trace", s.trace(w), "m1 !conflict")
		s.do(w, "continue { send b in x key=k; send c in y key=k }")
		s.result(w)
		s.settle()
		s.hasMail("a", "sent", "x", "y")
		s.hasMail("b", "pending", "x")
	})
}

func TestM13CostOfASendDoesNotGrowWithTheRun(t *testing.T) {
	turns, sends := sized(12, 100), sized(100, 1000)
	staged(t, func(s *stage) {
		w := s.run("a", "serve")
		var first usage
		for turn := 1; turn <= turns; turn++ {
			s.watched.take()
			s.do(w, fmt.Sprint("repeat ", sends, " { send b in same }"))
			s.settle()
			cost := s.watched.take()
			if turn <= 2 {
				first = cost
			}
			s.costsNoMore(fmt.Sprint("turn ", turn), cost, first)
			s.atMost("events read", cost.eventRows, turn*(sends+3))
			s.equal("reads of messages", cost.messageReads, 0)
		}
		s.restart()
		s.trace(w)
		replay := s.watched.take()
		s.equal("events and messages read by a replay", []int{replay.eventRows, replay.messageReads}, []int{2 + turns*(sends+1), 0})
		s.equal("rows", []int{s.messageCount("a"), s.messageCount("b")}, []int{turns * sends, turns * sends})
		// A snapshot is as large as the guest's heap, and would spare the replay that is counted here. Without checksums, a row is one event.
	}, snapshotEvery(math.MaxInt32), withoutChecksums)
}

func TestM14TurnHappensWholeOrNotAtAllWhenItsHostIsLost(t *testing.T) {
	staged(t, func(s *stage) {
		for point, lost := 0, true; lost; point++ {
			relay, sink := fmt.Sprint("relay", point), fmt.Sprint("sink", point)
			w, end := s.run(relay, "serve"), s.run(sink, "repeat 3 { receive in }; serve")
			s.post(w, "in", "m1", "m2", "m3")
			script := s.expand(fmt.Sprintf("receive in; send %[1]s in a; receive in; send %[1]s in b; call x; send %[1]s in c", sink))
			turn := func(ctx context.Context) error {
				return s.Workflow(relay).Signal(ctx, "do", script, client.RequestID("turn"))
			}

			// Even points are before a commit, and odd ones after it.
			ctx := s.watched.cutAt(s.ctx, point)
			acknowledged := turn(ctx) == nil
			s.until("the host is lost or has finished", func() bool { return ctx.Err() != nil || s.messageCount(sink) == 3 })
			lost = ctx.Err() != nil
			s.restart()
			consumed, sent := len(s.mail(relay, "consumed")), len(s.mail(relay, "sent"))
			if whole, none := consumed == 2 && sent >= 2, consumed+sent == 0 && !acknowledged; !whole && !none {
				s.t.Fatalf("at point %d, %d messages were consumed and %d sent (acknowledged: %t)", point, consumed, sent, acknowledged)
			}
			s.clock.skip(host.DefaultLease)
			s.check(turn(s.ctx))
			s.untilTrace(end, "a b c")
			s.settle()
			s.equal("the relay's trace", s.trace(w), "m1 m2 x")
			s.hasMail(relay, "pending", "m3")
			s.hasMail(relay, "sent", "a", "b", "c")
			s.hasMail(sink, "pending")
			// The turn, the activity's outcome and the last delivery cannot share a commit.
			if !lost && point < 5 {
				s.t.Fatalf("only %d points were tried", point)
			}
		}
	})
}

func TestM15ExpiredMessageIsNeverSeen(t *testing.T) {
	staged(t, func(s *stage) {
		w, inAnHour := s.run("a", "serve"), client.ExpiresAt(s.clock.Now().Add(time.Hour))
		s.send(w, "in", "stale", client.ExpiresAt(s.clock.Now().Add(-time.Second)))
		s.send(w, "in", "in-time", inAnHour)
		s.send(w, "in", "late", inAnHour)
		s.run("b", "send a in also-late life=1h; send a in lasting")
		s.settle()
		s.do(w, "count in; receive in")
		// The messages must be out of sight before any sweep has removed them.
		s.restart(withoutDueTasks)
		s.clock.skip(2 * time.Hour)
		s.equal("a query", s.ask(w, "count in; peek in 9"), "1 [lasting]")
		s.do(w, "count in; peek in 9; take in 9; count in")
		s.equal("trace", s.trace(w), "4 in-time 1 [lasting] [lasting] 0")
		s.hasMail("a", "expired", "stale", "late", "also-late")
		s.hasMail("a", "consumed", "in-time", "lasting")
	})
}
