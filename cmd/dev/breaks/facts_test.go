package main

import "testing"

func TestProtocol(t *testing.T) {
	const proto = `syntax = "proto3";
package p.v1;
service Store {
  rpc Commit(stream Row) returns (stream Row);
  rpc Ping(Row) returns (Other);
}
message Other {}
message Unused {}
message Row {
  bytes key = 1;
  repeated int64 times = 2;
  Other other = 3;
  optional string note = 4;
  oneof kind { bool flag = 5; }
  map<string, int32> counts = 6;
  message Inner { sint64 n = 1; }
  enum State { OPEN = 0; CLOSED = 1; }
}`
	tryEdits(t, protocolFacts, rpcFolder+"/"+protoFile, proto, map[string]edit{
		"new field":          {"bytes key = 1;", "bytes key = 1; bytes more = 9;", ""},
		"new member":         {"bool flag = 5;", "bool flag = 5; bool more = 9;", ""},
		"new message":        {"message Other {}", "message Other {} message More {}", ""},
		"new value":          {"CLOSED = 1;", "CLOSED = 1; MORE = 2;", ""},
		"new method":         {"service Store {", "service Store { rpc More(Row) returns (Row);", ""},
		"removed field":      {"bytes key = 1;", "reserved 1;", "field p.v1.Row.key: removed"},
		"renamed field":      {"bytes key", "bytes id", "field p.v1.Row.key: removed"},
		"renumbered field":   {"key = 1", "key = 9", "from bytes = 1 to bytes = 9"},
		"retyped field":      {"bytes key", "string key", "from bytes = 1 to string = 1"},
		"other message":      {"Other other", "Row other", "from p.v1.Other = 3 to p.v1.Row = 3"},
		"not repeated":       {"repeated int64", "int64", "from repeated int64 = 2 to int64 = 2"},
		"not optional":       {"optional string", "string", "from optional string = 4 to string = 4"},
		"out of its oneof":   {"oneof kind { bool flag = 5; }", "bool flag = 5;", "from bool in oneof kind = 5 to bool = 5"},
		"retyped map":        {"string, int32", "string, bool", "CountsEntry.value: changed"},
		"retyped when inner": {"sint64", "int64", "field p.v1.Row.Inner.n: changed"},
		"removed message":    {"message Unused {}", "", "message p.v1.Unused: removed"},
		"removed value":      {"CLOSED = 1;", "", "value p.v1.Row.State.CLOSED: removed"},
		"renumbered value":   {"CLOSED = 1", "CLOSED = 2", "CLOSED: changed from 1 to 2"},
		"removed method":     {"rpc Ping(Row) returns (Other);", "", "method p.v1.Store.Ping: removed"},
		"retyped request":    {"Ping(Row)", "Ping(Other)", "Store.Ping: changed"},
		"retyped reply":      {"returns (Other)", "returns (Row)", "Store.Ping: changed"},
		"no stream in":       {"Commit(stream Row)", "Commit(Row)", "Store.Commit: changed"},
		"no stream out":      {"returns (stream Row)", "returns (Row)", "Store.Commit: changed"},
		"renamed package":    {"p.v1", "p.v2", "method p.v1.Store.Commit: removed"},
	})
}

func TestHandshake(t *testing.T) {
	const source = `package rpc
const Version = 1
var handshake = plugin.HandshakeConfig{ProtocolVersion: Version, MagicCookieKey: "KEY", MagicCookieValue: "abc"}`
	tryEdits(t, handshakeFacts, rpcFolder+"/rpc.go", source, map[string]edit{
		"renamed variable": {"var handshake", "var greeting", ""},
		"version":          {"Version = 1", "Version = 2", "ProtocolVersion: changed from 1 to 2"},
		"key":              {"KEY", "OTHER", "MagicCookieKey: changed"},
		"value":            {"abc", "abd", "MagicCookieValue: changed"},
		"gone":             {"HandshakeConfig", "Other", "MagicCookieKey: removed"},
	})
}

func TestRoutes(t *testing.T) {
	const document = `paths:
  /api/runs/{id}:
    parameters: []
    get: {x-role: read}
`
	tryEdits(t, routeFacts, openAPIFile, document, map[string]edit{
		"new route":        {"paths:\n", "paths:\n  /api/more:\n    get: {x-role: read}\n", ""},
		"renamed wildcard": {"{id}", "{name}", ""},
		"moved":            {"runs", "jobs", "GET /api/runs/{}: removed"},
		"other method":     {"get:", "post:", "GET /api/runs/{}: removed"},
		"other role":       {"read", "admin", "from role read to role admin"},
	})
}

// If one of these files moves or changes its form, the check must not go blind.
func TestFactsAreFoundInThisCheckout(t *testing.T) {
	for _, c := range []struct {
		read       func(release) (facts, error)
		name, want string
	}{
		{protocolFacts, "method reprise.plugin.v1.Backend.Ping", "(reprise.plugin.v1.Empty) returns (reprise.plugin.v1.Empty)"},
		{handshakeFacts, "MagicCookieKey", `"REPRISE_PLUGIN"`},
		{routeFacts, "POST /api/workflows/{}/signal/{}", "role operate"},
	} {
		if found, err := c.read(release{dir: "../../.."}); err != nil || found[c.name] != c.want {
			t.Errorf("%s is %q, want %q (error: %v)", c.name, found[c.name], c.want, err)
		}
	}
	if _, err := compared(handshakeFacts)(checkout(t, nil), release{dir: "../../.."}); err == nil {
		t.Error("a comparison with nothing passed")
	}
}
