package sandbox

import "testing"

// BenchmarkWorkflow is the hot path: an instance, four events, and its close.
func BenchmarkWorkflow(b *testing.B) {
	m := loadSDK(b)
	b.ReportAllocs()
	for b.Loop() {
		runWorkflow(b, m).Close()
	}
}

func BenchmarkWorkflowParallel(b *testing.B) {
	m := loadSDK(b)
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			runWorkflow(b, m).Close()
		}
	})
}

func BenchmarkClone(b *testing.B) {
	in := runWorkflow(b, loadSDK(b))
	defer in.Close()
	for b.Loop() {
		c, err := in.Clone(b.Context())
		must(b, err)
		c.Close()
	}
}

func BenchmarkMemoryBytes(b *testing.B) {
	in := runWorkflow(b, loadSDK(b))
	defer in.Close()
	for b.Loop() {
		in.guest.cost = 0
		in.MemoryBytes()
	}
}

func BenchmarkLoadFromCache(b *testing.B) {
	loadSDK(b).Close()
	for b.Loop() {
		loadSDK(b).Close()
	}
}

// BenchmarkFuel times a unit of fuel, which DefaultFuel and portion rest on.
func BenchmarkFuel(b *testing.B) {
	const fuel = 100_000_000
	m := loadGo(b, Config{Fuel: fuel})
	for _, name := range []string{"spin", "compute", "sleep"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				in := instance(b, m)
				wantFault(b, in, signal(name, 1<<30, ""), FaultFuel)
				in.Close()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/fuel, "ns/unit")
		})
	}
}
