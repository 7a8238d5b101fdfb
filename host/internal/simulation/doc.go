// Package simulation has only tests. They run the real engine, machine, HTTP API
// and sandbox on several hosts, in simulated time, over a store, a broker and a
// network that fail on purpose. All that happens follows from one seed.
//
// docs/contributing.md says how to run them, and how to repeat a failure.
package simulation
