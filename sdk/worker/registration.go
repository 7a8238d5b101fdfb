//go:build !wasip1

package worker

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/reprise-engine/reprise/sdk/api"
)

const (
	reasonNotRegistered = "worker_not_registered"
	reasonStale         = "stale_worker_registration"

	deregisterTimeout = 3 * time.Second
)

// registration keeps a worker known to the server.
type registration struct {
	conn   *connection
	log    *slog.Logger
	config Config
	// types names the activities, and nativeTo the workflows of their project.
	types, nativeTo []string

	// turn is a lock around confirm, so that a worker never takes its own new
	// registration for another's. It guards registered.
	turn       chan struct{}
	registered bool

	mu    sync.Mutex // guards terms
	terms api.Terms
}

func (r *registration) current() api.Terms {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.terms
}

// keep sends heartbeats until ctx ends or one is refused.
func (r *registration) keep(ctx context.Context) error {
	for {
		interval := max(time.Duration(r.current().IntervalSeconds*float64(time.Second)), time.Second)
		if err := sleep(ctx, interval); err != nil {
			return err
		}
		if err := r.confirm(ctx); err != nil {
			return err
		}
	}
}

// confirm sends a heartbeat, which revives a stale registration, and registers
// if there is none. It returns ErrReplaced if the ID is another process's now.
func (r *registration) confirm(ctx context.Context) error {
	select {
	case r.turn <- struct{}{}:
		defer func() { <-r.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if r.registered {
		// With no token in the request, the reply says whose the registration is.
		var now api.Terms
		err := r.conn.post(ctx, "/heartbeat", api.WorkerRef{ID: api.Name(r.config.ID)}, &now)
		switch reason := refusalOf(err).Reason; {
		case err == nil && now.Token != r.current().Token:
			return ErrReplaced
		case err == nil:
			return nil
		case reason != reasonNotRegistered && reason != reasonStale:
			return fmt.Errorf("send a heartbeat: %w", err)
		}
	}
	return r.register(ctx)
}

func (r *registration) register(ctx context.Context) error {
	// If this is interrupted the token is unknown, and a heartbeat would seem to show a takeover.
	r.registered = false
	body := api.RegisterRequest{
		ID: api.Name(r.config.ID), Queue: api.Name(r.config.Queue), Build: api.Name(r.config.BuildID), Runtime: "go",
		SDKVersion: api.Name(sdkVersion()), Workflows: []api.Name{}, MaxActivityTasks: int64(r.config.Concurrency),
	}
	for _, activity := range r.types {
		body.Activities = append(body.Activities, api.Name(activity))
	}
	for _, workflowType := range r.nativeTo {
		body.NativeTo = append(body.NativeTo, api.Name(workflowType))
	}
	var granted api.Terms
	if err := r.conn.post(ctx, "/register", body, &granted); err != nil {
		return fmt.Errorf("register: %w", err)
	}
	r.registered = true
	r.mu.Lock()
	r.terms = granted
	r.mu.Unlock()
	r.log.Info("registered", "queue", r.config.Queue, "activities", r.types)
	return nil
}

// remove deregisters. The token keeps it from removing a process that has taken over the ID.
func (r *registration) remove(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, deregisterTimeout)
	defer cancel()
	// An ID of dots would otherwise address another route.
	id := strings.ReplaceAll(url.PathEscape(r.config.ID), ".", "%2E")
	err := r.conn.call(ctx, http.MethodDelete, "/registrations/"+id+"?registration_token="+url.QueryEscape(r.current().Token), nil, nil)
	if err != nil && !refusalOf(err).ofLease() {
		r.log.Warn("could not deregister, so unfinished tasks wait for their leases to end", "error", err)
	}
}

// sdkVersion names this package's version, as far as the build recorded it.
func sdkVersion() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(build.Deps, &build.Main) {
			if module.Path == "github.com/reprise-engine/reprise" && module.Version != "" {
				return "reprise-go/" + module.Version
			}
		}
	}
	return "reprise-go"
}
