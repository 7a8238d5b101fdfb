package client

// paged yields the items of each page that fetch returns, until one has no next token.
func paged[T any](yield func(T, error) bool, fetch func(token string) (items []T, next string, err error)) {
	for token := ""; ; {
		items, next, err := fetch(token)
		if err != nil {
			var zero T
			yield(zero, err)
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

// each returns one part of each item.
func each[T, Part any](items []T, part func(T) Part) []Part {
	parts := make([]Part, len(items))
	for i, item := range items {
		parts[i] = part(item)
	}
	return parts
}
