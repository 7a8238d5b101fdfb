package main

import "encoding/json"

// What a set's folder holds. Later releases read it, so it may only grow.
const (
	manifestFile = "set.json"
	// dataFolder is the server's --data.
	dataFolder    = "data"
	modulesFolder = "modules"
	exportsFolder = "exports"
)

// manifest tells how to check a set, so that the test needs to know nothing of the release that saved it.
type manifest struct {
	// Version is what the binary said of itself.
	Version json.RawMessage `json:"version"`
	// OnServer means that the database is not in the folder.
	OnServer bool   `json:"on_server"`
	Token    string `json:"token"`
	// Answers are reads that the server answered just before it stopped.
	Answers []step `json:"answers"`
	// Replays lists the exports that each module must replay. Those under "" carry their own.
	Replays map[string][]string `json:"replays"`
	Cases   []ending            `json:"cases"`
}

// ending is the steps that finish a case's runs and check their results.
type ending struct {
	Name  string `json:"name"`
	Steps []step `json:"steps"`
}

// step is a request, and a part of the reply that it must get.
type step struct {
	Method string `json:"method"`
	// Path is below /api. It and Body may hold {{FIELD}}, for a field of the last task that was polled.
	Path string `json:"path"`
	Body any    `json:"body,omitempty"`
	// Token replaces the set's own.
	Token string `json:"token,omitempty"`
	// Status is any of 2xx if it is zero.
	Status int `json:"status,omitempty"`
	// Want may leave out members of objects, at any depth.
	Want any `json:"want,omitempty"`
	// Until has the request sent again while the reply lacks this, as it may until background work is done.
	Until any `json:"until,omitempty"`
}
