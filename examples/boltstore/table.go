package main

import (
	"bytes"
	"iter"

	bolt "go.etcd.io/bbolt"
)

// A row above largeRow bytes gets a nested bucket to itself. bbolt rewrites a
// whole leaf to change one key, so a module's neighbours would each pay for it.
const largeRow = 32 << 10

var largeRowKey = []byte("row")

// table keeps rows of one type and their index entries in step. The Data of a
// row that it returns is bbolt's memory, valid only within the transaction.
type table[T any] struct {
	bucket  []byte
	key     func(ns string, row *T) key
	fields  func(row *T) []any
	data    func(row *T) *[]byte
	entries func(ns string, row *T) []key // nil for a table without indexes
}

// get returns the stored row with the same key as like, or the zero row.
func (t table[T]) get(tx *txn, ns string, like T) (row T, found bool) {
	return t.load(tx, t.key(ns, &like))
}

func (t table[T]) load(tx *txn, k key) (row T, found bool) {
	b := tx.Bucket(t.bucket)
	value := b.Get(k)
	if value == nil {
		own := b.Bucket(k)
		if own == nil {
			return row, false
		}
		value = own.Get(largeRowKey)
	}
	_, err := decode(value, t.fields(&row)...)
	tx.fail(err)
	return row, true
}

func (t table[T]) put(tx *txn, ns string, row T) {
	t.delete(tx, ns, row)
	k := t.key(ns, &row)
	if t.entries != nil {
		for _, entry := range t.entries(ns, &row) {
			tx.fail(tx.Bucket(indexBucket).Put(entry, k))
		}
	}
	b, value := tx.Bucket(t.bucket), encode(nil, t.fields(&row)...)
	if len(value) <= largeRow {
		tx.fail(b.Put(k, value))
	} else if own, err := b.CreateBucket(k); err != nil {
		tx.fail(err)
	} else {
		tx.fail(own.Put(largeRowKey, value))
	}
}

func (t table[T]) delete(tx *txn, ns string, like T) {
	k := t.key(ns, &like)
	old, found := t.load(tx, k)
	if !found {
		return
	}
	if t.entries != nil {
		for _, entry := range t.entries(ns, &old) {
			tx.fail(tx.Bucket(indexBucket).Delete(entry))
		}
	}
	if b := tx.Bucket(t.bucket); b.Bucket(k) != nil {
		tx.fail(b.DeleteBucket(k))
	} else {
		tx.fail(b.Delete(k))
	}
}

func (t table[T]) write(tx *txn, ns string, row T, remove bool) {
	if remove {
		t.delete(tx, ns, row)
	} else {
		t.put(tx, ns, row)
	}
}

// path is a way to rows: a span of the table's own keys, or of index entries.
type path struct {
	span
	indexed  bool
	backward bool
}

func (t table[T]) scan(tx *txn, p path) iter.Seq[T] {
	return func(yield func(T) bool) {
		bucket := t.bucket
		if p.indexed {
			bucket = indexBucket
		}
		for k, v := range p.walk(tx.Bucket(bucket).Cursor()) {
			if p.indexed {
				k = v
			}
			row, found := t.load(tx, k)
			if !found {
				tx.fail(errCorrupt)
			}
			if tx.err != nil || !yield(row) {
				return
			}
		}
	}
}

func (p path) walk(c *bolt.Cursor) iter.Seq2[[]byte, []byte] {
	return func(yield func(k, v []byte) bool) {
		var k, v []byte
		step := c.Next
		if p.backward {
			step = c.Prev
			if k, _ = c.Seek(p.hi); k == nil {
				k, v = c.Last()
			} else {
				k, v = c.Prev()
			}
		} else {
			k, v = c.Seek(p.lo)
		}
		for k != nil && bytes.Compare(k, p.lo) >= 0 && bytes.Compare(k, p.hi) < 0 && yield(k, v) {
			k, v = step()
		}
	}
}
