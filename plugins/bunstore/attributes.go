package bunstore

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/reprise-engine/reprise/plugins/store"
)

// sortedAttributes returns the distinct pairs in the order of a read.
func sortedAttributes(attributes []store.Attribute) []store.Attribute {
	sorted := slices.Clone(attributes)
	slices.SortFunc(sorted, func(a, b store.Attribute) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Value, b.Value))
	})
	return slices.Compact(sorted)
}

// encodeAttributes makes the column schema.Run.Attributes.
func encodeAttributes(attributes []store.Attribute) []byte {
	out := []byte{}
	for _, a := range attributes {
		out = append(binary.AppendUvarint(out, uint64(len(a.Name))), a.Name...)
		out = append(binary.AppendUvarint(out, uint64(len(a.Value))), a.Value...)
	}
	return out
}

// decodeAttributes ends where the column is damaged, so that one run fails no page. The host's checksum finds that.
func decodeAttributes(data []byte) (attributes []store.Attribute) {
	for len(data) > 0 {
		var pair [2]string
		for i := range pair {
			size, n := binary.Uvarint(data)
			if n <= 0 || size > uint64(len(data)-n) {
				return append(attributes, store.Attribute{})
			}
			pair[i], data = string(data[n:n+int(size)]), data[n+int(size):]
		}
		attributes = append(attributes, store.Attribute{Name: pair[0], Value: pair[1]})
	}
	return attributes
}
