package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/reprise-engine/reprise/plugins/store"
)

// key is a tuple, encoded so that bbolt's byte order is the tuple's order.
type key []byte

// tuple encodes strings and int64s. A string may hold any byte, so its zeros
// are escaped and it ends in 00 01, which sorts before any continuation.
func tuple(parts ...any) key {
	var k key
	for _, part := range parts {
		switch v := part.(type) {
		case string:
			for i := range len(v) {
				if k = append(k, v[i]); v[i] == 0 {
					k = append(k, 0xff)
				}
			}
			k = append(k, 0, 1)
		case int64:
			k = binary.BigEndian.AppendUint64(k, uint64(v)^(1<<63)) // negatives first
		default:
			panic(fmt.Sprintf("a key cannot hold a %T", part))
		}
	}
	return k
}

// next returns the least key above all that start with k. Every k here starts
// with a string, whose terminator gives it a byte below 0xff to raise.
func (k key) next() key {
	end := len(k)
	for k[end-1] == 0xff {
		end--
	}
	n := bytes.Clone(k[:end])
	n[end-1]++
	return n
}

// span is the keys from lo, included, to hi, excluded.
type span struct{ lo, hi key }

// under spans the tuples that start with parts.
func under(parts ...any) span {
	k := tuple(parts...)
	return span{k, k.next()}
}

// underPrefix is under, except that the last part, a string, may go on.
func underPrefix(parts ...any) span {
	k := tuple(parts...)
	k = k[:len(k)-2]
	return span{k, k.next()}
}

// after leaves out the tuples up to and including those that start with parts.
func (s span) after(parts ...any) span {
	if k := tuple(parts...).next(); bytes.Compare(k, s.lo) > 0 {
		s.lo = k
	}
	return s
}

// before leaves out the tuples from those that start with parts onwards.
func (s span) before(parts ...any) span {
	if k := tuple(parts...); bytes.Compare(k, s.hi) < 0 {
		s.hi = k
	}
	return s
}

// encode appends a row's fields, given as pointers. JSON would not do: it
// replaces the bytes of a string that are not UTF-8.
func encode(b []byte, fields ...any) []byte {
	for _, field := range fields {
		switch v := field.(type) {
		case *int64:
			b = binary.AppendVarint(b, *v)
		case *string:
			b = append(binary.AppendVarint(b, int64(len(*v))), *v...)
		case *[]byte:
			b = append(binary.AppendVarint(b, int64(len(*v))), *v...)
		case *[]store.Attribute:
			b = binary.AppendVarint(b, int64(len(*v)))
			for _, a := range *v {
				b = encode(b, &a.Name, &a.Value)
			}
		default:
			panic(fmt.Sprintf("a row cannot hold a %T", field))
		}
	}
	return b
}

var errCorrupt = errors.New("the bolt file holds a damaged row")

// decode undoes encode and returns the rest of b. A []byte field points into b,
// so a row that a query passes over costs no copy of its Data.
func decode(b []byte, fields ...any) (rest []byte, err error) {
	for _, field := range fields {
		n, size := binary.Varint(b)
		if size <= 0 {
			return nil, errCorrupt
		}
		b = b[size:]
		if v, ok := field.(*int64); ok {
			*v = n
			continue
		}
		if n < 0 || n > int64(len(b)) {
			return nil, errCorrupt
		}
		if n == 0 {
			continue
		}
		switch v := field.(type) {
		case *string:
			*v, b = string(b[:n]), b[n:]
		case *[]byte:
			*v, b = b[:n], b[n:]
		case *[]store.Attribute:
			*v = make([]store.Attribute, n)
			for i := range *v {
				if b, err = decode(b, &(*v)[i].Name, &(*v)[i].Value); err != nil {
					return nil, err
				}
			}
		}
	}
	return b, nil
}
