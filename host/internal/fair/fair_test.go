package fair_test

import (
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/host/internal/expect"
	"github.com/reprise-engine/reprise/host/internal/fair"
)

func drain(l *fair.Line[byte, string], mayGo func(string) bool) string {
	var order []string
	for item, found := l.Next(mayGo); found; item, found = l.Next(mayGo) {
		order = append(order, item)
	}
	return strings.Join(order, " ")
}

func lineOf(items ...string) *fair.Line[byte, string] {
	l := &fair.Line[byte, string]{}
	for _, item := range items {
		l.Push(item[0], item, int64(item[1]))
	}
	return l
}

func always(string) bool { return true }

func TestGroupsTakeTurnsAndRanksOrderEach(t *testing.T) {
	l := lineOf("a2", "a1x", "a1y", "a3", "b9", "c5", "b8")
	expect.Equal(t, "the order", drain(l, always), "a1x b8 c5 a1y b9 a2 a3")
	expect.Equal(t, "empty", l.IsEmpty(), true)
}

func TestItemThatMayNotGoHoldsUpOnlyItsGroup(t *testing.T) {
	l := lineOf("a1", "a2", "b1", "b2")
	expect.Equal(t, "the order", drain(l, func(item string) bool { return item != "a1" }), "b1 b2")
	expect.Equal(t, "removed", []bool{l.Remove('a', "a1"), l.Remove('a', "a1"), l.Remove('b', "b1")}, []bool{true, false, false})
	expect.Equal(t, "left", l.Len('a'), 1)
	l.Remove('a', "a2")
	expect.Equal(t, "empty", l.IsEmpty(), true)
}

func TestGreedyGroupsGetEqualSharesAndLeaveSome(t *testing.T) {
	for groups, want := range map[int]int64{1: 800, 2: 450, 3: 300} {
		held, free := make([]int64, groups), int64(1000)
		for range 1000 {
			for i := range held {
				if fair.Within(held[i]+1, free-1, 4) {
					held[i], free = held[i]+1, free-1
				}
			}
		}
		for _, got := range held {
			if got < want-10 || got > want+10 || free < 50 {
				t.Errorf("%d groups hold %v, and leave %d", groups, held, free)
			}
		}
	}
}
