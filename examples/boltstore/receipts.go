package main

import (
	"bytes"
	"time"

	"github.com/reprise-engine/reprise/plugins/store"
)

const (
	// receiptAge leaves room for a clock that is stepped forward.
	receiptAge = 2 * store.ReceiptLifetime
	// extraPruned is how many more receipts a commit may remove than it can add,
	// so that a backlog drains without stalling any one commit.
	extraPruned = 256
)

func hasReceipt(tx *txn, id [16]byte) bool {
	return tx.Bucket(receiptBucket).Get(id[:]) != nil
}

func putReceipt(tx *txn, id [16]byte, now time.Time) {
	at := now.UnixMicro()
	tx.fail(tx.Bucket(receiptBucket).Put(id[:], encode(nil, &at)))
}

// pruneReceipts runs inside commits, so an idle store never writes. IDs grow
// with time, which puts the oldest receipts first.
func pruneReceipts(tx *txn, now time.Time, changes int) {
	b, cutoff := tx.Bucket(receiptBucket), now.Add(-receiptAge).UnixMicro()
	var expired [][]byte
	c := b.Cursor()
	for id, value := c.First(); id != nil && len(expired) < changes+extraPruned; id, value = c.Next() {
		var at int64
		_, err := decode(value, &at)
		tx.fail(err)
		if at >= cutoff {
			break
		}
		expired = append(expired, bytes.Clone(id))
	}
	for _, id := range expired {
		tx.fail(b.Delete(id))
	}
}
