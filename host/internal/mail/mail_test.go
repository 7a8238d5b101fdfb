package mail_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/host/internal/expect"
	"github.com/reprise-engine/reprise/host/internal/limits"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/mail"
	"github.com/reprise-engine/reprise/host/internal/memstore"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/history"
)

// mailbox is one workflow's messages, with a turn always open.
type mailbox struct {
	*mail.Box
	t        *testing.T
	reader   mail.Reader
	limits   limits.Limits
	workflow machine.Workflow
	now      int64
}

func newMailbox(t *testing.T) *mailbox {
	b := &mailbox{t: t, limits: expect.Must(limits.Limits{}.Resolve())(t), now: 1}
	b.reader = mail.Reader{Store: rows.Store{Store: memstore.New()}, Address: rows.Address{WorkflowID: "w"}}
	b.open()
	return b
}

func (b *mailbox) open() {
	b.Box = mail.Open(b.t.Context(), b.reader, &b.limits, b.now, &b.workflow, mail.Streams{})
}

// commit stores the turn, and opens the next with nothing cached.
func (b *mailbox) commit() []machine.TaskEffect {
	var change store.Change
	effects := expect.Must(b.AddTo(&change))(b.t)
	b.apply(change)
	b.open()
	return effects
}

func (b *mailbox) apply(change store.Change) {
	expect.Equal(b.t, "outcome", expect.Must(b.reader.Store.ApplyOne(b.t.Context(), change))(b.t), store.Applied)
}

// inOneTurnAndMany runs a test in which between does nothing, and again with it as a commit.
func inOneTurnAndMany(t *testing.T, test func(t *testing.T, b *mailbox, between func())) {
	t.Run("one turn", func(t *testing.T) { test(t, newMailbox(t), func() {}) })
	t.Run("many turns", func(t *testing.T) {
		b := newMailbox(t)
		test(t, b, func() { b.commit() })
	})
}

func message(stream string, value int) mail.Message {
	m := mail.Message{Arguments: mail.AsArguments(history.JSONPayload(fmt.Append(nil, value)))}
	m.Stream = stream
	return m
}

func (b *mailbox) accept(messages ...mail.Message) {
	b.t.Helper()
	for _, m := range messages {
		_, _, err := b.Accept(m)
		expect.NoError(b.t, err)
	}
}

func (b *mailbox) post(stream string, values ...int) {
	for _, value := range values {
		b.accept(message(stream, value))
	}
}

// values lists those of the messages that a call returns.
func (b *mailbox) values(messages []*mail.Message, err error) string {
	b.t.Helper()
	expect.NoError(b.t, err)
	var values []string
	for _, m := range messages {
		values = append(values, string(m.Value()))
	}
	return strings.Join(values, " ")
}

func TestEachStreamIsReceivedOnceAndInOrder(t *testing.T) {
	inOneTurnAndMany(t, func(t *testing.T, b *mailbox, between func()) {
		b.post("in", 1, 2)
		b.post("other", 9)
		between()
		b.post("in", 3)
		expect.Equal(t, "peeked", b.values(b.Peek("in", 5)), "1 2 3")
		expect.Equal(t, "received", b.values(b.Receive("in", 2)), "1 2")
		between()
		stream := expect.Must(b.Stream("in"))(t)
		expect.Equal(t, "last, cursor and pending", []int64{stream.Last, stream.Cursor, stream.Pending}, []int64{3, 2, 1})
		expect.Equal(t, "received next", b.values(b.Receive("in", 5)), "3")
		between()
		expect.Equal(t, "received last", b.values(b.Receive("in", 5)), "")
		expect.Equal(t, "position in the other stream", expect.Must(b.Peek("other", 1))(t)[0].Position, 1)
	})
}

func TestNewMessageWaitsBehindALongStoredBacklog(t *testing.T) {
	const stored = 300
	b := newMailbox(t)
	for i := range stored {
		b.post("in", i)
	}
	b.commit()
	b.post("in", stored)
	for i := range stored + 1 {
		expect.Equal(t, "received", b.values(b.Receive("in", 1)), fmt.Sprint(i))
	}
}

func TestKeyStoresAMessageOnce(t *testing.T) {
	inOneTurnAndMany(t, func(t *testing.T, b *mailbox, between func()) {
		keyed := func(stream string, value int) mail.Message {
			m := message(stream, value)
			m.Key = "k"
			return m
		}
		for _, put := range []func(*mail.Box, mail.Message) (*mail.Message, bool, error){
			(*mail.Box).Accept, (*mail.Box).Send,
		} {
			first, repeat, err := put(b.Box, keyed("in", 1))
			expect.Equal(t, "the first", []any{repeat, err}, []any{false, nil})
			between()
			again, repeat, err := put(b.Box, keyed("in", 1))
			expect.Equal(t, "the repeat", []any{again.Seq, repeat, err}, []any{first.Seq, true, nil})
			_, _, err = put(b.Box, keyed("in", 2))
			expect.Refused(t, err, problem.MessageConflict)
			_, repeat, err = put(b.Box, keyed("other", 2))
			expect.Equal(t, "the key on another stream", []any{repeat, err}, []any{false, nil})
		}
		expect.Equal(t, "pending", b.values(b.Peek("in", 5)), "1")
		expect.Equal(t, "duplicates", expect.Must(b.Stream("in"))(t).Duplicates, 1)
	})
}

func TestFullInboxRefusesAllButARepeat(t *testing.T) {
	b, keyed := newMailbox(t), message("in", 1)
	b.limits.PendingInputs, keyed.Key = 2, "k"
	b.accept(keyed, message("other", 2), keyed)
	_, _, err := b.Accept(message("in", 3))
	expect.Refused(t, err, problem.Backlog, "--max-pending-inputs")
	expect.Must(b.Receive("other", 1))(t)
	b.post("in", 3)
}

func TestExpiredMessageIsHiddenAtOnceAndFreesItsPlaceLater(t *testing.T) {
	b, expiring := newMailbox(t), message("in", 1)
	expiring.ExpiresAtUS = 10
	b.accept(expiring, message("in", 2))
	b.now = 9
	task := b.commit()[0]
	expect.Equal(t, "its task", []any{task.Kind, task.DueAt, task.Remove}, []any{machine.ExpireMessage, int64(10), false})
	expect.Equal(t, "count just before", expect.Must(b.Count("in"))(t), 2)
	b.now = 10
	b.open()
	expect.Equal(t, "peeked", b.values(b.Peek("in", 5)), "2")
	expect.Equal(t, "count and places", []int64{expect.Must(b.Count("in"))(t), b.workflow.Pending}, []int64{1, 2})
	for range 2 {
		expect.NoError(t, b.Expire(task.Step))
		expect.Equal(t, "places", b.workflow.Pending, 1)
	}
}

func TestReceivingAMessageWithdrawsItsExpiry(t *testing.T) {
	b, expiring := newMailbox(t), message("in", 1)
	expiring.ExpiresAtUS = 10
	b.accept(expiring, expiring)
	b.commit()
	expect.Must(b.Receive("in", 1))(t)
	expect.Equal(t, "count", expect.Must(b.Count("in"))(t), 1)
	expect.Equal(t, "whether the task is removed", b.commit()[0].Remove, true)
}

func TestUndoTakesBackAllSinceKeep(t *testing.T) {
	inOneTurnAndMany(t, func(t *testing.T, b *mailbox, between func()) {
		b.post("in", 1)
		between()
		b.Keep()
		before := b.workflow
		expect.Must(b.Receive("in", 1))(t)
		b.post("in", 2)
		expect.NoError(t, b.Publish(message("out", 3)))
		b.Undo()
		expect.Equal(t, "the workflow's counts", b.workflow, before)
		expect.Equal(t, "pending", b.values(b.Peek("in", 5)), "1")
		b.commit()
		expect.Equal(t, "stored", b.values(b.reader.Page(t.Context(), 0, 5)), "1")
	})
}

func TestMessageThatIsPutBackHasItsOldPlace(t *testing.T) {
	inOneTurnAndMany(t, func(t *testing.T, b *mailbox, between func()) {
		b.post("in", 1, 2, 3)
		expect.NoError(t, b.ReceiveThrough("in", 2))
		between()
		expect.Equal(t, "pending", b.values(b.Peek("in", 5)), "3")
		expect.NoError(t, b.PutBack(2))
		expect.Equal(t, "pending again", b.values(b.Peek("in", 5)), "2 3")
		expect.Equal(t, "cursor", expect.Must(b.Stream("in"))(t).Cursor, 1)
	})
}

func TestInboxListsAllStreamsInTheOrderOfArrival(t *testing.T) {
	inOneTurnAndMany(t, func(t *testing.T, b *mailbox, between func()) {
		b.post("b", 1)
		b.post("a", 2)
		between()
		b.post("b", 3)
		streams, pending, err := b.Inbox()
		expect.Equal(t, "pending", b.values(pending, err), "1 2 3")
		expect.Equal(t, "streams", fmt.Sprint(len(streams), streams[0].Name, streams[1].Name), "2ab")
	})
}

func TestChunksAreReadAfterAnOffsetEvenIfTheFirstAreGone(t *testing.T) {
	b := newMailbox(t)
	for i := 1; i <= 3; i++ {
		expect.NoError(t, errors.Join(b.Publish(message("out", i)), b.Publish(message("other", 0))))
	}
	b.commit()
	b.apply(store.Change{DeleteMessages: []store.MessageKey{{WorkflowID: "w", Seq: 1}}})
	for offset, want := range []string{"2 3", "2 3", "3", ""} {
		expect.Equal(t, "chunks", b.values(b.reader.Chunks(t.Context(), "out", int64(offset))), want)
	}
}

func TestAPageOfChunksIsSmallWhateverTheirSizes(t *testing.T) {
	b := newMailbox(t)
	for _, digits := range []int{1, 100_000, 100_000, 200_000, 1, 1} {
		m := message("out", 0)
		m.Arguments.Data = []byte(strings.Repeat("1", digits))
		expect.NoError(t, b.Publish(m))
	}
	b.commit()
	for offset, want := range []int{3, 2, 2, 1, 2, 1} {
		expect.Equal(t, "chunks", len(expect.Must(b.reader.Chunks(t.Context(), "out", int64(offset)))(t)), want)
	}
}

func TestChunksOfARedriveCountOnFromTheAttemptsOfItsOrigin(t *testing.T) {
	b := newMailbox(t)
	expect.NoError(t, b.Emit(mail.Source{RunID: "failed", Step: 1, Attempt: 2}, "", message("out", 1)))
	expect.NoError(t, b.Emit(mail.Source{RunID: "redriven", Step: 1, Attempt: 1}, "failed", message("out", 2)))
	expect.NoError(t, b.Emit(mail.Source{RunID: "new", Step: 1, Attempt: 1}, "", message("out", 3)))
	var sources []mail.Source
	for _, chunk := range b.Published() {
		sources = append(sources, *chunk.Source)
	}
	expect.Equal(t, "sources", fmt.Sprint(sources), "[{failed 1 2} {failed 1 3} {new 1 1}]")
}

func TestPendingMessagesAndStreamsAreRemovedLast(t *testing.T) {
	b := newMailbox(t)
	b.post("kept", 1)
	b.post("in", 2, 3, 4)
	expect.Must(b.Receive("in", 3))(t)
	b.commit()
	for _, want := range []string{`all false, "1 4" and 2 streams left`, `all true, "" and 0 streams left`} {
		var change store.Change
		all := expect.Must(b.reader.AddRemovals(t.Context(), &change, 2))(t)
		b.apply(change)
		left, streams := b.values(b.reader.Page(t.Context(), 0, 5)), expect.Must(b.reader.Inboxes(t.Context()))(t)
		expect.Equal(t, "removed", fmt.Sprintf("all %t, %q and %d streams left", all, left, len(streams)), want)
	}
}

func TestGuestIsGivenThePayloadByteForByte(t *testing.T) {
	const value = `{ "<é>" : 7.0 }`
	b, m := newMailbox(t), message("in", 0)
	m.Arguments = mail.AsArguments(history.JSONPayload([]byte(value)))
	b.accept(m)
	b.commit()
	got := mail.ForGuest(expect.Must(b.Peek("in", 1))(t))
	expect.Equal(t, "list", string(got.Data), `[{"id":"","stream":"in","sent_at_us":0,"payload":`+value+`}]`)
}
