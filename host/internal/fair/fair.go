// Package fair has the two rules by which a host shares what is scarce: whose turn it is, and how much one may hold.
package fair

import (
	"cmp"
	"slices"
)

// Within reports whether a group may hold so much, if that leaves free to the others. A group that is alone gets
// weight parts in weight+1, and several get equal shares. Something always stays free, so a newcomer need not wait.
func Within(held, free, weight int64) bool { return free >= 0 && held/weight <= free }

// Line serves its groups in turn, and within a group the lowest rank first, or else the earliest.
// The zero value is empty. It is not safe for concurrent use.
type Line[Group, Item comparable] struct {
	// turns has the groups that have items, the next one first.
	turns   []Group
	entries map[Group][]entry[Item]
}

type entry[Item any] struct {
	item Item
	rank int64
}

// Push adds an item.
func (l *Line[Group, Item]) Push(group Group, item Item, rank int64) {
	if l.entries == nil {
		l.entries = map[Group][]entry[Item]{}
	}
	entries := l.entries[group]
	if len(entries) == 0 {
		l.turns = append(l.turns, group)
	}
	place, _ := slices.BinarySearchFunc(entries, rank+1, func(e entry[Item], rank int64) int { return cmp.Compare(e.rank, rank) })
	l.entries[group] = slices.Insert(entries, place, entry[Item]{item, rank})
}

// Remove takes an item out, and reports whether it was there.
func (l *Line[Group, Item]) Remove(group Group, item Item) bool {
	entries := l.entries[group]
	i := slices.IndexFunc(entries, func(e entry[Item]) bool { return e.item == item })
	if i < 0 {
		return false
	}
	if l.entries[group] = slices.Delete(entries, i, i+1); len(entries) == 1 {
		delete(l.entries, group)
		l.turns = slices.DeleteFunc(l.turns, func(g Group) bool { return g == group })
	}
	return true
}

// Next takes out the first item of the next group whose first item may go. That group then goes last.
func (l *Line[Group, Item]) Next(mayGo func(Item) bool) (item Item, found bool) {
	for i, group := range l.turns {
		entries := l.entries[group]
		if item = entries[0].item; !mayGo(item) {
			continue
		}
		l.turns, entries[0] = slices.Delete(l.turns, i, i+1), entry[Item]{}
		if len(entries) == 1 {
			delete(l.entries, group)
		} else {
			l.turns, l.entries[group] = append(l.turns, group), entries[1:]
		}
		return item, true
	}
	var none Item
	return none, false
}

// Len counts the items of a group.
func (l *Line[Group, Item]) Len(group Group) int { return len(l.entries[group]) }

// IsEmpty reports whether no group has any.
func (l *Line[Group, Item]) IsEmpty() bool { return len(l.turns) == 0 }
