package host_test

import (
	"fmt"
	"testing"

	"github.com/reprise-engine/reprise/sdk/client"
)

// cacheLimit has no default to be tested at.
func cacheLimit() limit {
	l := limit{flag: "max-cache-bytes", value: sized(64<<20, 512<<20)}
	l.set = l.at(l.value)
	return l
}

// costOfOnlyRun waits for the run to be counted, which it is not from the start of a turn until just after its reply.
func (s *stage) costOfOnlyRun() (bytes int) {
	s.t.Helper()
	s.until("the run is counted", func() bool {
		bytes = s.stat("cached_bytes")
		return bytes > 0
	})
	return bytes
}

func testCacheLimit(t *testing.T) {
	l := cacheLimit()
	s := newStage(t, l.set)
	// Three such runs fit, with what else they hold, and four do not.
	quarter := l.value / 4
	run := func(id string) *client.Workflow {
		return s.run(id, fmt.Sprint("reserve ", quarter>>20, "; touch; note ", id, "; serve"))
	}
	holds := func(runs int) {
		t.Helper()
		s.until(fmt.Sprint("the cache has counted ", runs, " runs"), func() bool {
			bytes := s.stat("cached_bytes")
			s.equal(fmt.Sprint("whether ", bytes, " bytes are within the limit"), bytes <= l.value, true)
			return s.stat("cached_runs") == runs && bytes >= runs*quarter
		})
	}
	replays := func(w *client.Workflow) bool {
		before := s.stat("replayed_events")
		s.do(w, "note used")
		holds(3)
		return s.stat("replayed_events") > before
	}
	a := run("a")
	holds(1)
	b := run("b")
	holds(2)
	c := run("c")
	holds(3)
	s.equal("whether the oldest run is replayed while all fit", replays(a), false)
	d := run("d")
	holds(3)
	s.equal("which runs are replayed", []bool{replays(a), replays(c), replays(d), replays(b)}, []bool{false, false, false, true})
	s.do(b, "return")
	s.equal("the result of the evicted run", s.result(b), "b used")
}

func testCacheCountsGrowth(t *testing.T) {
	l := cacheLimit()
	s := newStage(t, l.set)
	// The guest grows by pages that it writes long after it has allocated them.
	const blockMiB = 8
	blocks := min(l.value, 128<<20)/(blockMiB<<20) - 2
	w := s.run("a", "serve")
	for i := 1; i <= blocks; i++ {
		s.do(w, fmt.Sprint("reserve ", blockMiB))
		s.costOfOnlyRun()
		s.do(w, "touch")
		if bytes := s.costOfOnlyRun(); bytes < i*blockMiB<<20 {
			t.Fatalf("the guest has written %d MiB, and the cache counts %d bytes", i*blockMiB, bytes)
		}
	}

	// A guest that outgrows the whole cache is not kept, and still works.
	s.restart(l.at(blocks * blockMiB << 20))
	s.do(w, "note grown")
	s.until("the run is evicted", func() bool { return s.stat("cached_runs") == 0 })
	s.do(w, "return")
	s.equal("result", s.result(w), "grown")
}
