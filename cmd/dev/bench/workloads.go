package main

import "context"

// A workload sets up what it measures on a site of its own.
type workload struct {
	name string
	// defaultStore is the one that -store replaces.
	defaultStore string
	// onRequest is set for one that runs only if -only names it.
	onRequest bool
	measure   func(context.Context, *site) (*report, error)
}

var workloads = []workload{
	{name: "W1", defaultStore: "sqlite", measure: measureW1},
	{name: "scale-out", defaultStore: "postgres", measure: measureScaleOut},
	{name: "chain", defaultStore: "sqlite", measure: measureChain},
	{name: "fan-out", defaultStore: "sqlite", measure: measureFanOut},
	{name: "talk", defaultStore: "sqlite", measure: measureTalk},
	{name: "sleepers", defaultStore: "sqlite", measure: measureSleepers},
	{name: "timers", defaultStore: "sqlite", measure: measureTimers},
	{name: "overload", defaultStore: "sqlite", measure: measureOverload},
	{name: "query", defaultStore: "sqlite", measure: onOneHost(measureQueries)},
	{name: "sends", defaultStore: "sqlite", measure: onOneHost(measureSends)},
	{name: "hosts", defaultStore: "postgres", measure: measureHosts},
	{name: "delivery", defaultStore: "sqlite", measure: measureDelivery},
	{name: "wake", defaultStore: "sqlite", measure: measureWake},
	{name: "replay", defaultStore: "sqlite", measure: measureReplay},
	{name: "full-store", defaultStore: "sqlite", onRequest: true, measure: measureFullStore},
	{name: "filters", defaultStore: "sqlite", onRequest: true, measure: measureFilters},
}

func workloadNames() (names []string) {
	for _, w := range workloads {
		names = append(names, w.name)
	}
	return names
}
