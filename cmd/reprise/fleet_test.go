//go:build unix

package main

import (
	"errors"
	"math/rand/v2"
	"net/http"
	"os/exec"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/sdk/client"
)

// fleet is three servers on one database. As a transport it sends each request to one of them at random.
type fleet struct {
	t         *testing.T
	sh        shell
	data      [3]string
	servers   [3]*process
	addresses [3]atomic.Pointer[string]
	transport http.Transport
}

const fleetLease = 3 * time.Second

func newFleet(t *testing.T, storeURL string) *fleet {
	if _, err := exec.LookPath("pgrep"); err != nil {
		t.Skip("it finds the plugins' processes with pgrep")
	}
	f := &fleet{t: t, sh: newShell(t).with("REPRISE_STORE=" + storeURL)}
	f.transport.MaxIdleConnsPerHost = 64
	t.Cleanup(f.transport.CloseIdleConnections)
	// They start at once, and so race to migrate.
	for i := range f.servers {
		f.data[i] = newData(t)
		f.launch(i)
	}
	for i := range f.servers {
		f.admit(i)
	}
	return f
}

func (f *fleet) launch(i int) {
	// Each is in a time zone of its own, which must matter to no timer or lease.
	zone := []string{"Pacific/Kiritimati", "UTC", "America/St_Johns"}[i]
	f.servers[i] = f.sh.with("TZ="+zone).start("serve", "--listen", "127.0.0.1:0", "--data", f.data[i], "--lease", fleetLease.String())
}

func (f *fleet) admit(i int) { f.addresses[i].Store(new(f.servers[i].address())) }

func (f *fleet) kill(i int) {
	f.addresses[i].Store(nil)
	f.servers[i].kill()
	f.servers[i].wait().exits(-1)
}

func (f *fleet) killPlugins(i int) {
	children, err := exec.Command("pgrep", "-P", strconv.Itoa(f.servers[i].Cmd.Process.Pid)).Output()
	must(f.t, err)
	for child := range strings.FieldsSeq(string(children)) {
		pid, err := strconv.Atoi(child)
		must(f.t, errors.Join(err, syscall.Kill(pid, syscall.SIGKILL)))
	}
}

func (f *fleet) RoundTrip(r *http.Request) (*http.Response, error) {
	for {
		if address := f.addresses[rand.IntN(len(f.addresses))].Load(); address != nil {
			r = r.Clone(r.Context())
			r.URL.Host, r.Host = *address, *address
			return f.transport.RoundTrip(r)
		}
	}
}

func (f *fleet) client() *client.Client {
	c, err := client.New(client.Config{RetryFor: 4 * patience, HTTPClient: &http.Client{Transport: f}})
	must(f.t, err)
	return c
}

func (f *fleet) replace(i int) {
	f.kill(i)
	f.launch(i)
	f.admit(i)
}

// pause stops a server and its plugins, perhaps within a transaction, until its leases have run out.
func (f *fleet) pause(i int) {
	f.servers[i].signal(syscall.SIGSTOP)
	time.Sleep(fleetLease + 3*time.Second)
	f.servers[i].signal(syscall.SIGCONT)
}
