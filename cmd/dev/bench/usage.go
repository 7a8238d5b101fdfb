package main

import (
	"fmt"
	"os"
	"time"
)

// usage is processor time, in the order of usageColumns.
type usage [5]time.Duration

// The client's includes the stub's, and all of DBOS.
const usageColumns = "all\tclient\tserver\tplugins\tworker\tdatabase"

func usageOf(c contender) usage {
	own := func(pids ...int) (total time.Duration) {
		for _, pid := range pids {
			total += ticksOf(fmt.Sprint("/proc/", pid), userTicks, systemTicks)
		}
		return total
	}
	server := own(c.pids...)
	return usage{own(os.Getpid()), server, processorTime(c.pids...) - server, own(c.worker), processorTime(c.database)}
}

func (u usage) plus(times time.Duration, other usage) usage {
	for i := range u {
		u[i] += times * other[i]
	}
	return u
}

func (u usage) each(workflows int64) string {
	var all time.Duration
	var columns string
	for _, used := range u {
		all += used
		columns += fmt.Sprint("\t", used.Microseconds()/workflows)
	}
	return fmt.Sprint(all.Microseconds()/workflows, columns)
}
