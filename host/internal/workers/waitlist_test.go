package workers

import (
	"maps"
	"slices"
	"testing"
)

// sleeper joins queues, and finds nothing in the store.
func sleeper(t *testing.T, l *waitList, queues ...string) *waiter {
	t.Helper()
	w := l.join(nil, queues, 10)
	w.beginLook()
	if !w.sleep() {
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
	got := []*waiter{l.take("other"), l.take("a"), l.take("b"), l.take("a"), l.take("a")}
	if want := []*waiter{nil, first, third, second, nil}; !slices.Equal(got, want) {
		t.Errorf("took %v, want %v", got, want)
	}
}

func TestWaiterLooksAgainIfATaskCameWhileItLooked(t *testing.T) {
	for name, come := range map[string]func(*waitList, string){
		"take":     func(l *waitList, queue string) { l.take(queue) },
		"noteTask": func(l *waitList, queue string) { l.noteTask(queue) },
	} {
		l := &waitList{}
		w := l.join(nil, []string{"a", "b"}, 1)
		w.beginLook()
		come(l, "b")
		if w.sleep() {
			t.Errorf("%s: the waiter sleeps through a task", name)
		}
		w.beginLook()
		come(l, "other")
		if !w.sleep() {
			t.Errorf("%s: the waiter cannot sleep after its next look", name)
		}
	}
}

func TestWaiterEitherWakesOrIsTaken(t *testing.T) {
	l := &waitList{}
	woken, taken := sleeper(t, l, "a"), sleeper(t, l, "a")
	if !woken.wake() || !l.noteTask("a") || l.take("a") != taken {
		t.Error("a waiter that has woken is still in line")
	}
	if taken.wake() || l.noteTask("a") {
		t.Error("a waiter that has been taken still sleeps")
	}
}

func TestWaitListIsBoundedAndKeepsNothingOfThoseWhoLeft(t *testing.T) {
	l := &waitList{}
	first, second := l.join(nil, []string{"a", "b"}, 2), l.join(nil, []string{"a"}, 2)
	if l.join(nil, []string{"c"}, 2) != nil {
		t.Error("a waiter has joined a full list")
	}
	for i, w := range []*waiter{first, second} {
		w.leave()
		if left := 1 - i; l.size() != int64(left) || len(l.queues) != left {
			t.Errorf("%d waiters and %d queues are left, want %d of each", l.size(), len(l.queues), left)
		}
	}
}
