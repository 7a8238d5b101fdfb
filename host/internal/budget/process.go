package budget

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/prometheus/procfs"
)

const leastRoom, usualPercent = 64 << 20, 100

// LimitHeap keeps Go's memory limit at what guests and compiled code leave of total, until ctx ends.
// So garbage is collected before it takes the process over, and a small heap need not be
// collected as often as Go would. It does nothing if GOMEMLIMIT is set, and leaves GOGC alone if that is.
func LimitHeap(ctx context.Context, total int64) {
	if os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(-1))
	paced := os.Getenv("GOGC") == ""
	if paced {
		defer debug.SetGCPercent(debug.SetGCPercent(usualPercent))
	}
	samples := []metrics.Sample{
		{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}, {Name: "/gc/heap/live:bytes"},
	}
	ticks := time.NewTicker(250 * time.Millisecond)
	defer ticks.Stop()
	for set, percent := int64(0), usualPercent; ; {
		metrics.Read(samples)
		inGo, live := int64(samples[0].Value.Uint64()-samples[1].Value.Uint64()), int64(samples[2].Value.Uint64())
		// Setting it stops the world, so small changes are left out.
		if limit := heapLimit(total, residentBytes()-inGo, live); max(limit-set, set-limit) > total/64 {
			debug.SetMemoryLimit(limit)
			set = limit
		}
		if wanted := gcPercent(live); paced && wanted != percent {
			debug.SetGCPercent(wanted)
			percent = wanted
		}
		select {
		case <-ticks.C:
		case <-ctx.Done():
			return
		}
	}
}

// gcPercent lets the heap grow by about leastRoom between collections, or double if that is more.
func gcPercent(live int64) int {
	return usualPercent * int(min(max(leastRoom/max(live, 1), 1), 8))
}

// heapLimit leaves the collector some room whatever else is used, or it would run without a pause.
func heapLimit(total, outsideGo, live int64) int64 {
	return max(total-max(outsideGo, 0), live+live/4+leastRoom)
}

// residentBytes is zero where there is no /proc. Guests' memories are then on Go's heap.
func residentBytes() int64 {
	self, err := procfs.Self()
	if err != nil {
		return 0
	}
	stat, _ := self.Stat()
	return int64(stat.ResidentMemory())
}
