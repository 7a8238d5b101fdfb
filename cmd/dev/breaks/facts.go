package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
)

// facts describes each part of a contract, by name. A later release must have each, described the same.
type facts map[string]string

// compared makes a check of a function that reads facts.
func compared(read func(release) (facts, error)) func(before, after release) ([]string, error) {
	return func(before, after release) (breaks []string, err error) {
		old, err := read(before)
		if err != nil {
			return nil, err
		}
		if len(old) == 0 {
			return nil, errors.New("found nothing in the old release to compare with")
		}
		now, err := read(after)
		if err != nil {
			return nil, err
		}
		for _, name := range slices.Sorted(maps.Keys(old)) {
			if is, present := now[name]; !present {
				breaks = append(breaks, name+": removed")
			} else if is != old[name] {
				breaks = append(breaks, fmt.Sprintf("%s: changed from %s to %s", name, old[name], is))
			}
		}
		return breaks, nil
	}
}
