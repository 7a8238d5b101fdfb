package servertest

import (
	"strconv"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/testdb"
	"github.com/reprise-engine/reprise/plugins/store"
)

// BenchmarkTurns commits turns of 1 or 64 workflows to a transaction.
func BenchmarkTurns(b *testing.B) {
	for _, kind := range testdb.Databases {
		for _, size := range []int{1, 64} {
			b.Run(string(kind)+"/"+strconv.Itoa(size), func(b *testing.B) {
				s, changes := open(b, testdb.NewDatabase(b, kind)), make([]store.Change, size)
				for version := int64(0); b.Loop(); version++ {
					for i := range changes {
						changes[i] = turn(strconv.Itoa(i), version)
					}
					commit(b, s, store.Applied, changes...)
				}
				b.ReportMetric(float64(b.N*size)/b.Elapsed().Seconds(), "turns/s")
			})
		}
	}
}

// BenchmarkReads reads one row at a time.
func BenchmarkReads(b *testing.B) {
	for _, kind := range testdb.Databases {
		b.Run(string(kind), func(b *testing.B) {
			s := open(b, testdb.NewDatabase(b, kind))
			commit(b, s, store.Applied, turn("w", 0))
			for b.Loop() {
				_, err := s.Events(b.Context(), store.EventQuery{RunID: "w"})
				must(b, err)
			}
		})
	}
}
