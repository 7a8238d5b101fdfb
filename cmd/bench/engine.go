package main

import "context"

// An engine runs workflows, and syncs each commit to disk.
type engine interface {
	// run starts a workflow and waits for its result.
	run(ctx context.Context, workflow, input string) (string, error)
	close() error
}

// A commitCounter is an engine that can tell how many commits it has made.
type commitCounter interface {
	commits(ctx context.Context) (int64, error)
}

// engines has reprise first, and then its peers. Each opens in an empty folder of its own.
var engines = []struct {
	name string
	open func(ctx context.Context, dir string, o options) (engine, error)
}{
	{"reprise", openReprise},
	{"DBOS", openDBOS},
}
