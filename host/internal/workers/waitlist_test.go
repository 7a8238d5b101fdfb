package workers

import (
	"maps"
	"slices"
	"testing"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/roster"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

func pollFor(tasks int) *poller {
	return &poller{Poll: Poll{Room: tasks}, worker: &roster.Worker{}, request: pollRequest{Key: rows.NewID().String()}}
}

func take(l *waitList, queue string) *waiter { return l.take(&rows.Task{Queue: queue}, nil) }

// sleeper joins queues, and finds nothing in the store.
func sleeper(t *testing.T, l *waitList, queues ...string) *waiter {
	t.Helper()
	w := l.join(pollFor(1), queues, 10)
	w.beginLook()
	if !w.sleep(w.poll.room(), false) {
		t.Fatal("the waiter cannot sleep")
	}
	return w
}

func TestTaskGoesToTheLongestSleeperOfItsQueue(t *testing.T) {
	l := &waitList{}
	first, second, third := sleeper(t, l, "a", "b"), sleeper(t, l, "a"), sleeper(t, l, "b")
	if got := l.sleepers(); !maps.Equal(got, map[string]int{"a": 2, "b": 2}) {
		t.Errorf("the sleepers are %v", got)
	}
	// The first is taken once, although it slept in both queues.
	got := []*waiter{take(l, "other"), take(l, "a"), take(l, "b"), take(l, "a"), take(l, "a")}
	if want := []*waiter{nil, first, third, second, nil}; !slices.Equal(got, want) {
		t.Errorf("took %v, want %v", got, want)
	}
}

func TestWaiterLooksAgainIfATaskCameWhileItLooked(t *testing.T) {
	for name, come := range map[string]func(*waitList, string){
		"take":     func(l *waitList, queue string) { take(l, queue) },
		"noteTask": func(l *waitList, queue string) { l.noteTask(queue) },
	} {
		l := &waitList{}
		w := l.join(pollFor(1), []string{"a", "b"}, 1)
		w.beginLook()
		come(l, "b")
		if w.sleep(w.poll.room(), false) {
			t.Errorf("%s: the waiter sleeps through a task", name)
		}
		w.beginLook()
		come(l, "other")
		if !w.sleep(w.poll.room(), false) {
			t.Errorf("%s: the waiter cannot sleep after its next look", name)
		}
	}
}

func TestWaiterEitherWakesOrIsTaken(t *testing.T) {
	l := &waitList{}
	woken, taken := sleeper(t, l, "a"), sleeper(t, l, "a")
	if woken.wake() != 0 || !l.noteTask("a") || take(l, "a") != taken {
		t.Error("a waiter that has woken is still in line")
	}
	if taken.wake() != 1 || l.noteTask("a") {
		t.Error("a waiter that has been taken still sleeps")
	}
}

func TestWaitListIsBoundedAndKeepsNothingOfThoseWhoLeft(t *testing.T) {
	l := &waitList{}
	first, second := l.join(pollFor(1), []string{"a", "b"}, 2), l.join(pollFor(1), []string{"a"}, 2)
	if l.join(pollFor(1), []string{"c"}, 2) != nil {
		t.Error("a waiter has joined a full list")
	}
	for i, w := range []*waiter{first, second} {
		w.leave()
		if left := 1 - i; l.size() != int64(left) || len(l.queues) != left {
			t.Errorf("%d waiters and %d queues are left, want %d of each", l.size(), len(l.queues), left)
		}
	}
}

func TestWaiterIsTakenUntilItsRoomIsUsed(t *testing.T) {
	for name, c := range map[string]struct{ room, kib, want int }{"tasks": {3, 0, 3}, "bytes": {100, 3 << 10, 3}} {
		l := &waitList{}
		w := l.join(pollFor(c.room), []string{"a"}, 1)
		w.sleep(w.poll.room(), false)
		task := &rows.Task{Queue: "a", Task: machine.Task{Attempt: &machine.Attempt{KiB: int64(c.kib)}}}
		for range 10 {
			l.take(task, nil)
		}
		if got := w.wake(); got != c.want {
			t.Errorf("%s: it was taken %d times, want %d", name, got, c.want)
		}
	}
}

func TestFencedChangeServesOnlyThePollThatMadeTheFence(t *testing.T) {
	l, task := &waitList{}, &rows.Task{Queue: "a"}
	w := sleeper(t, l, "a")
	if l.take(task, &store.Fence{PollKey: pollFor(1).claimKey(1)}) != nil {
		t.Error("another poll's fence would guard this one's lease")
	}
	if l.take(task, &store.Fence{PollKey: w.poll.claimKey(1)}) != w {
		t.Error("the poll's own fence was not taken")
	}
}

func TestPollWithOutcomesGoesFirstAndDoesNotRuleOutABacklog(t *testing.T) {
	l := &waitList{}
	reporter := l.join(pollFor(1), []string{"a"}, 10)
	reporter.poll.reporting = &reporting{}
	reporter.sleep(reporter.poll.room(), true)
	newcomer := l.join(pollFor(1), []string{"a"}, 10)
	if newcomer.othersSleep() {
		t.Error("a poll that may not have looked counts as proof of an empty queue")
	}
	reporter.wake()
	sleeper(t, l, "a")
	reporter.sleep(reporter.poll.room(), true)
	if !newcomer.othersSleep() || take(l, "a") != reporter {
		t.Error("the waiting poll is not seen, or goes before the one with outcomes")
	}
}
