package main

import "context"

// A workload sets up what it measures on a site of its own.
type workload struct {
	name string
	// defaultStore is the one that -store replaces. Empty means SQLite.
	defaultStore string
	// onRequest is set for one that runs only if -only names it.
	onRequest bool
	measure   func(context.Context, *site) (*report, error)
}

var workloads = []workload{
	shortWorkload("W2", w2, holdW2, repriseNative, repriseGo, repriseRust, repriseTypeScript, restate, repriseNativePostgres, dbosPostgres),
	shortWorkload("W1", w1, holdW1, repriseGo, repriseRust, restate, dbosSQLite),
	shortWorkload("W3", w3, holdW3, repriseNative, repriseGo, restate),
	{name: "chain", measure: measureChain},
	{name: "fan-out", measure: measureFanOut},
	{name: "talk", measure: measureTalk},
	{name: "sleepers", measure: measureSleepers},
	{name: "timers", measure: measureTimers},
	{name: "overload", measure: measureOverload},
	{name: "neighbours", measure: measureNeighbours},
	{name: "waits", measure: measureWaits},
	{name: "modules", measure: measureModules},
	{name: "deploys", measure: measureDeploys},
	{name: "query", measure: measureQueries},
	{name: "sends", measure: measureSends},
	{name: "hosts", defaultStore: "postgres", measure: measureHosts},
	{name: "delivery", measure: measureDelivery},
	{name: "wake", measure: measureWake},
	{name: "replay", measure: measureReplay},
	{name: "edit", measure: measureEdits},
	{name: "full-store", onRequest: true, measure: measureFullStore},
	{name: "filters", onRequest: true, measure: measureFilters},
}

func workloadNames() (names []string) {
	for _, w := range workloads {
		names = append(names, w.name)
	}
	return names
}
