package sandbox

import (
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"testing"
)

func residentBytes(t testing.TB) int64 {
	t.Helper()
	debug.FreeOSMemory()
	status, err := os.ReadFile("/proc/self/status")
	must(t, err)
	_, rest, _ := strings.Cut(string(status), "RssAnon:")
	var kib int64
	_, err = fmt.Sscan(rest, &kib)
	must(t, err)
	return kib << 10
}

func TestClosedInstancesReturnTheirMemory(t *testing.T) {
	const count, pages, pool, slack = 2000, 2, 64 << 20, 32 << 20
	m := newTiny().load(t, Config{PoolBytes: pool}, fill)
	before := residentBytes(t)
	instances := make([]*Instance, count)
	for i := range instances {
		instances[i] = instance(t, m)
		ask(t, instances[i], pages)
	}
	if held := residentBytes(t) - before; held < count*pages*pageBytes-slack {
		t.Fatalf("open instances hold only %d bytes", held)
	}
	for _, in := range instances {
		in.Close()
	}
	if held := residentBytes(t) - before; held > pool+slack {
		t.Errorf("closed instances hold %d bytes", held)
	}
	m.Close()
	if held := residentBytes(t) - before; held > slack {
		t.Errorf("a closed module holds %d bytes", held)
	}
}

// BenchmarkIdle makes instances that the pool cannot supply, and keeps them.
func BenchmarkIdle(b *testing.B) {
	const count = 1000
	m := loadSDK(b)
	before := residentBytes(b)
	var instances []*Instance
	for b.Loop() {
		for _, in := range instances {
			in.Close()
		}
		instances = instances[:0]
		for range count {
			instances = append(instances, runWorkflow(b, m))
		}
	}
	b.ReportMetric(float64(residentBytes(b)-before)/count, "resident-B/instance")
	b.ReportMetric(float64(instances[0].MemoryBytes()), "reported-B/instance")
	for _, in := range instances {
		in.Close()
	}
}
