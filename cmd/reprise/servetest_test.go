//go:build unix

package main

import (
	"net/http"
	"strings"
	"testing"
)

func TestOrdinaryServerHasNoTestRoutes(t *testing.T) {
	t.Parallel()
	server, _ := newShell(t).serve(newData(t))
	response, err := http.Post("http://"+server.address()+"/api/test/open", "application/json", strings.NewReader("{}"))
	must(t, err)
	must(t, response.Body.Close())
	if response.StatusCode != http.StatusNotFound {
		t.Errorf("the status is %d", response.StatusCode)
	}
}

func TestTestServerTakesNoRealStore(t *testing.T) {
	t.Parallel()
	newShell(t).run("serve", "--test", "--listen", "127.0.0.1:0", "--store", "sqlite:mine.db").exits(2, "takes no --store")
}
