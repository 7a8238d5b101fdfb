package simulation

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reprise-engine/reprise/sdk/client"
)

// ledger is one run that several callers append to and read at once, while it is upgraded and its timers fire.
type ledger struct {
	*user
	w            *client.Workflow
	acknowledged []string
	// after has what was acknowledged before each word was sent.
	after map[string][]string
	seen  [][]string
}

func keepLedger(u *user) {
	l := &ledger{user: u, w: u.run(u.id, oneOf("serve", "go { repeat 6 { nap 300ms } }; serve")), after: map[string][]string{}}
	callers := []func(){l.upgradeToAndFro}
	for range between(2, 3) {
		callers = append(callers, func() {
			for range between(3, 7) {
				u.think()
				oneOf(l.appendBySignal, l.appendBySignal, l.appendByUpdate, l.read, l.read, l.tryToChange)()
			}
		})
	}
	u.together(callers...)
	u.signal(l.w, "do", "return")
	final := strings.Fields(u.result(l.w))
	u.equal("the ledger, sorted,", fmt.Sprint(slices.Sorted(slices.Values(final))), fmt.Sprint(slices.Sorted(slices.Values(l.acknowledged))))
	for i, word := range final {
		u.require(includes(final[:i], l.after[word]), "%s has overtaken one of %s in %s", word, l.after[word], final)
	}
	for _, seen := range l.seen {
		u.require(len(seen) <= len(final) && slices.Equal(seen, final[:len(seen)]), "a query saw %s, and the ledger is %s", seen, final)
	}
	l.requireNoGhostMail()
}

func includes(all, some []string) bool {
	return !slices.ContainsFunc(some, func(word string) bool { return !slices.Contains(all, word) })
}

func (l *ledger) add(send func(word string)) {
	word := l.token()
	l.after[word] = slices.Clone(l.acknowledged)
	send(word)
	l.acknowledged = append(l.acknowledged, word)
}

func (l *ledger) appendBySignal() {
	l.add(func(word string) { l.signal(l.w, "do", "note "+word+"; log "+word) })
}

func (l *ledger) appendByUpdate() {
	l.add(func(word string) {
		var notes string
		l.user.acknowledged(l.w.Update(l.ctx, "do", object{"Check": "note ghost", "Do": "note " + word}, &notes), l.id, word)
		l.equal("an update's result", notes, word)
	})
}

func (l *ledger) read() {
	before := slices.Clone(l.acknowledged)
	for _, earlier := range l.seen {
		before = append(before, earlier...)
	}
	seen := strings.Fields(l.query(l.w, "trace", nil))
	l.require(includes(seen, before), "a query saw %s, after %s had been acknowledged or seen", seen, before)
	l.seen = append(l.seen, seen)
}

// tryToChange has a read call every host function.
func (l *ledger) tryToChange() {
	switch between(1, 3) {
	case 1:
		notes := l.query(l.w, "do", "note ghost; everything")
		l.require(strings.Contains(notes, "send:read_only"), "a query could do this: %s", notes)
	case 2:
		err := l.w.Update(l.ctx, "do", object{"Check": "note ghost; everything; fail", "Do": "note ghost"}, nil)
		l.equal("the refusal", reasonOf(err), "update_validator_rejected")
	default:
		rehearsal, err := l.w.DryRunUpdate(l.ctx, "do", object{"Do": "note ghost; send peer in ghost"})
		l.check(err)
		l.equal("the dry run", rehearsal.Outcome, "would_complete")
	}
}

func (l *ledger) requireNoGhostMail() {
	for message, err := range l.w.Messages(l.ctx) {
		l.check(err)
		l.require(false, "a read has left the message %+v", message)
	}
}

func (l *ledger) upgradeToAndFro() {
	for i := range oneOf(0, 0, 1, 2, 3) {
		edition := 2 - i%2
		l.upgrade(l.w, edition)
		for range 3 {
			l.think()
			l.equal("the edition", l.query(l.w, "do", "edition 1 { note 1 }; edition 2 { note 2 }"), fmt.Sprint(edition))
		}
	}
}
