// Package activityhttp gives an HTTP client to activities of both kinds. They
// may as well use package net/http directly: in the sandbox, the host makes the
// requests of every http.Transport.
package activityhttp

import (
	"net/http"
	"runtime"
)

// stock is read early, since a program may set http.DefaultTransport to a wrapper of the client's.
var stock = http.DefaultTransport

// Client returns a new client. It may be made anywhere, and used in activities,
// from several goroutines at once. Outside the sandbox it is an ordinary client.
//
// In the sandbox it reaches only what the deploy allowed with --allow-http, also
// after a redirect. For any other host, the error wraps a *workflow.Error of type
// "not_allowed", which is not retried if the activity returns or wraps it.
// A request's body is read whole before it is sent. A response's body arrives
// as it is read. An exchange ends with its request's context, so make requests
// with the activity's, and at the latest with the attempt.
func Client() *http.Client {
	if runtime.GOOS == "wasip1" {
		// The stock one would refuse to work if the deploy's settings named a proxy.
		return &http.Client{Transport: &http.Transport{}}
	}
	return &http.Client{Transport: stock}
}
