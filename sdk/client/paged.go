package client

import "iter"

// paged yields the items of each page that fetch returns, until one has no next token.
func paged[T any](fetch func(token string) (items []T, next string, err error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for token := ""; ; {
			items, next, err := fetch(token)
			if err != nil {
				yield(*new(T), err)
				return
			}
			for _, item := range items {
				if !yield(item, nil) {
					return
				}
			}
			if token = next; token == "" {
				return
			}
		}
	}
}

// each returns one part of each item.
func each[T, Part any](items []T, part func(T) Part) []Part {
	parts := make([]Part, len(items))
	for i, item := range items {
		parts[i] = part(item)
	}
	return parts
}
