package simulation

import (
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/reprise-engine/reprise/host/internal/catalog"
	"github.com/reprise-engine/reprise/sdk/client"
)

// user drives one workload through the Go client. A check that fails ends its goroutine.
type user struct {
	*world
	*client.Client
	namespace string
	// id is unique in the world, and so are the IDs that begin with it.
	id     string
	tokens int
}

func (w *world) runWorkloads() {
	var users sync.WaitGroup
	chosen := map[string]bool{}
	for i := range between(2, 4) {
		workload := oneOf(workloads...)
		if chosen[workload.name] && workload.alone {
			continue
		}
		chosen[workload.name] = true
		// Identifiers are bytes, so these differ only in what a careless store or route would drop.
		u := &user{world: w, id: workload.name + []string{"-é/", "-É/", "-e\u0301/", "-é//"}[i]}
		u.enter(catalog.DefaultNamespace)
		users.Go(func() {
			u.think()
			w.note("BEGIN " + u.id)
			workload.run(u)
			w.note("END " + u.id)
		})
	}
	users.Wait()
}

func (u *user) enter(namespace string) {
	u.namespace = namespace
	u.Client, _ = client.New(client.Config{Server: "127.0.0.1:1", Namespace: namespace, RetryFor: 10 * patience, HTTPClient: &http.Client{Transport: u.world}})
}

func (u *user) think() {
	u.sleep(randomly(0, oneOf(time.Millisecond, 50*time.Millisecond, time.Second)))
}

// token returns a word that no other part of the world uses or contains.
func (u *user) token() string {
	u.tokens++
	return fmt.Sprintf("<%s%d>", u.id, u.tokens)
}

func (u *user) require(holds bool, format string, args ...any) {
	if !holds {
		u.failf("%s: %s", u.id, fmt.Sprintf(format, args...))
	}
	if u.ctx.Err() != nil {
		runtime.Goexit()
	}
}

func (u *user) check(err error) { u.require(err == nil, "%#v: %[1]v", err) }

func (u *user) equal(what string, got, want any) {
	u.require(got == want, "%s is %#v, and should be %#v", what, got, want)
}

func reasonOf(err error) string {
	if refusal, ok := errors.AsType[*client.Error](err); ok {
		return refusal.Reason
	}
	return fmt.Sprint(err)
}

// acknowledged checks that what a host has answered for is in the store at that moment.
func (u *user) acknowledged(err error, id, text string) {
	u.check(err)
	u.require(u.hasCommitted(u.namespace, id, text), "%s was acknowledged before it was committed", text)
}

func (u *user) run(id, script string, options ...client.Option) *client.Workflow {
	w, err := u.Start(u.ctx, "script", script, append(options, client.ID(id))...)
	u.acknowledged(err, id, script)
	return u.Workflow(w.ID)
}

func (u *user) signal(w *client.Workflow, name, text string) {
	u.acknowledged(w.Signal(u.ctx, name, text), w.ID, text)
}

func (u *user) send(w *client.Workflow, text string, options ...client.Option) {
	_, err := w.Send(u.ctx, "in", text, options...)
	u.acknowledged(err, w.ID, text)
}

func (u *user) query(w *client.Workflow, name string, input any) (answer string) {
	u.check(w.Query(u.ctx, name, input, &answer))
	return answer
}

func (u *user) result(w *client.Workflow) (result string) {
	u.acknowledged(w.Result(u.ctx, &result), w.ID, "WorkflowCompleted")
	return result
}

func (u *user) endsWith(w *client.Workflow, words ...string) {
	u.equal("the result of "+w.ID, u.result(w), strings.Join(words, " "))
}

// stops waits for a run to end without a result, or to be blocked.
func (u *user) stops(w *client.Workflow, status string) {
	err := w.Result(u.ctx, nil)
	failure, ok := errors.AsType[*client.RunError](err)
	u.require(ok && failure.Status == status, "%s should be %s, and has given: %v", w.ID, status, err)
}

func (u *user) until(holds func() bool) {
	for !holds() {
		u.sleep(randomly(100*time.Millisecond, time.Second))
		u.check(nil)
	}
}

func (u *user) untilNoted(w *client.Workflow, word string) {
	u.until(func() bool { return strings.Contains(u.query(w, "trace", nil), word) })
}

func (u *user) together(parts ...func()) {
	var group sync.WaitGroup
	for _, part := range parts {
		group.Go(part)
	}
	group.Wait()
	u.check(nil)
}
