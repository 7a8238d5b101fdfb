//go:build unix

package main

import "testing"

func TestBenchMeasuresAServerAndLeavesNothing(t *testing.T) {
	t.Parallel()
	_, sh := newShell(t).serve(newData(t))
	var figures []struct {
		Clients, Workflows int
		PerSecond          float64 `json:"per_second"`
	}
	sh.run("bench", "--duration", "1ns", "--clients", "3", "--json").decode(&figures)
	if len(figures) != 2 || figures[0].Workflows != 1 || figures[1].Clients != 3 || figures[1].Workflows != 3 || figures[1].PerSecond <= 0 {
		t.Errorf("got %+v", figures)
	}
	var namespaces []any
	if sh.run("namespace", "list", "--json").decode(&namespaces); len(namespaces) != 1 {
		t.Errorf("the namespaces are %v", namespaces)
	}

	sh.run("deploy", guest).exits(0)
	sh.run("bench", "echo", "--input", `"hi"`, "--duration", "1ns", "--clients", "2").shows("PER SECOND", "P99 MS")
	sh.run("bench", "fail", "--input", `"no luck"`).exits(1, "no luck")
	sh.run("bench", "missing").exits(1, "missing")
	sh.run("bench", "--input", "1").exits(2, "need a TYPE")
	sh.run("bench", "--duration", "0").exits(2, "--duration")
	sh.run("bench", "--clients", "10001").exits(2, "--clients")
}
