package telemetry

import "github.com/prometheus/client_golang/prometheus"

// Gauge describes a figure that has one label.
type Gauge struct{ Name, Help, Label string }

// SetGauge gives the gauge of that name a value for the scrape under way.
type SetGauge func(name, label string, value float64)

// WatchAll adds figures that are read together at each scrape.
func (m *Metrics) WatchAll(read func(SetGauge), gauges ...Gauge) {
	c := collector{read, map[string]*prometheus.Desc{}}
	for _, g := range gauges {
		c.byName[g.Name] = prometheus.NewDesc(prefix+g.Name, g.Help, []string{g.Label}, nil)
	}
	m.registry.MustRegister(c)
}

type collector struct {
	read   func(SetGauge)
	byName map[string]*prometheus.Desc
}

func (c collector) Describe(to chan<- *prometheus.Desc) {
	for _, desc := range c.byName {
		to <- desc
	}
}

func (c collector) Collect(to chan<- prometheus.Metric) {
	c.read(func(name, label string, value float64) {
		to <- prometheus.MustNewConstMetric(c.byName[name], prometheus.GaugeValue, value, label)
	})
}
