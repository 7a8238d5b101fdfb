//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/plugins/testdb"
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
	children, err := exec.Command("pgrep", "-P", strconv.Itoa(f.servers[i].cmd.Process.Pid)).Output()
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

func TestFleetLosesNothingToKillsPausesAndRestarts(t *testing.T) {
	for _, kind := range []testdb.Kind{testdb.Postgres, testdb.MySQL} {
		t.Run(string(kind), func(t *testing.T) { runFleet(t, kind) })
	}
}

func runFleet(t *testing.T, kind testdb.Kind) {
	const workflows, starters = 2000, 100
	t.Logf("-crash-seed %d", *crashSeed)
	random := rand.New(rand.NewPCG(*crashSeed, 1))
	database := testdb.Start(t, kind)
	f := newFleet(t, database.NewDatabase(t))
	c, desk := f.client(), newGate(t)
	f.sh.run("deploy", guest, "--server", f.servers[0].address(), "--allow-http", desk.host()).exits(0)
	ctx, cancel := context.WithTimeout(t.Context(), 5*patience)

	// Each fault comes after a share of the workflows, and the next share waits for it.
	var admitted, next, finished atomic.Int64
	var running sync.WaitGroup
	defer running.Wait()
	defer cancel()
	for range starters {
		running.Go(func() {
			for i := next.Add(1); i <= workflows && ctx.Err() == nil; i = next.Add(1) {
				for admitted.Load() < i && ctx.Err() == nil {
					time.Sleep(10 * time.Millisecond)
				}
				if err := runChore(ctx, c, fmt.Sprint("chore-", i)); err != nil {
					t.Errorf("workflow %d: %v", i, err)
					cancel()
				}
				finished.Add(1)
			}
		})
	}
	faults := []func(victim int){
		f.replace, f.killPlugins, f.pause, func(int) { database.Kill(); database.Restart() }, f.replace, f.killPlugins,
	}
	share := int64(workflows / (len(faults) + 1))
	for i, fault := range faults {
		admitted.Store(int64(i+2) * share)
		eventually(t, "more workflows finish", func() bool { return finished.Load() >= int64(i)*share+share/2 || ctx.Err() != nil })
		fault(random.IntN(len(f.servers)))
	}
	admitted.Store(workflows)
	running.Wait()
	if t.Failed() {
		return
	}
	listed := 0
	for run, err := range c.List(ctx, client.Filter{}) {
		if must(t, err); run.Status != client.StatusCompleted {
			t.Errorf("%s is %s", run.WorkflowID, run.Status)
		}
		listed++
	}
	if listed != workflows {
		t.Errorf("%d starts made %d runs", workflows, listed)
	}
	f.checkTakeover(ctx, c, desk)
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

// runChore drives one workflow, and checks that all that was acknowledged is recorded, once.
func runChore(ctx context.Context, c *client.Client, id string) error {
	w, err := c.Start(ctx, "chore", id, client.ID(id))
	if err != nil {
		return err
	}
	if err := w.Signal(ctx, "word", "signal"); err != nil {
		return err
	}
	// This most likely goes through another host than the signal did.
	var seen, result string
	if err := w.Query(ctx, "word", nil, &seen); err != nil || seen != "signal" {
		return errors.Join(err, fmt.Errorf("a query after the signal saw %q", seen))
	}
	if _, err := w.Send(ctx, "words", "message"); err != nil {
		return err
	}
	if err := w.Result(ctx, &result); err != nil || result != id+"! signal! message!" {
		return errors.Join(err, fmt.Errorf("the result is %q", result))
	}
	counts := map[string]int{}
	for event, err := range w.History(ctx) {
		if err != nil {
			return err
		}
		counts[event.Type]++
	}
	got := []int{counts["ActivityScheduled"], counts["ActivityCompleted"], counts["SignalReceived"], counts["TimerFired"], counts["WorkflowCompleted"]}
	if !slices.Equal(got, []int{3, 3, 1, 1, 1}) {
		return fmt.Errorf("the history has %v", counts)
	}
	return nil
}

// checkTakeover kills a server for good while it runs an activity.
func (f *fleet) checkTakeover(ctx context.Context, c *client.Client, desk *gate) {
	f.sh.run("start", "fetch", "--id", "orphan", "--input", desk.input(), "--server", f.servers[0].address()).exits(0)
	eventually(f.t, "the activity runs", desk.holding)
	f.kill(0)
	desk.release()
	must(f.t, c.Workflow("orphan").Result(ctx, nil))
}
