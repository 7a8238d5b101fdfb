// Package standin has a payment API and a mail server, so that the example needs
// no account anywhere. They run inside the worker, on free loopback ports.
package standin

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"sync"
)

var paymentServer, mailServer server

// PaymentsURL returns the URL of a payment API, which lasts as long as the process.
func PaymentsURL() (string, error) {
	address, err := paymentServer.start(func(l net.Listener) { _ = http.Serve(l, &Payments{}) })
	return "http://" + address, err
}

// MailAddress returns the address of a mail server that prints what it is sent.
func MailAddress() (string, error) {
	return mailServer.start(func(l net.Listener) {
		ServeMail(l, func(m Message) { fmt.Fprintf(os.Stderr, "Mail to %s: %s. %s", m.To, m.Subject, m.Body) })
	})
}

// A server starts when it is first needed.
type server struct {
	mu      sync.Mutex
	address string
}

func (s *server) start(serve func(net.Listener)) (address string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.address == "" {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return "", err
		}
		s.address = l.Addr().String()
		go serve(l)
	}
	return s.address, nil
}
