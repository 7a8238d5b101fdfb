package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/hosting"
	"github.com/reprise-engine/reprise/cmd/reprise/internal/projectfile"
	"github.com/reprise-engine/reprise/cmd/reprise/internal/report"
	"github.com/reprise-engine/reprise/cmd/reprise/internal/terminal"
	"github.com/reprise-engine/reprise/cmd/reprise/internal/watch"
	"github.com/reprise-engine/reprise/sdk/client"
	"github.com/reprise-engine/reprise/wasm/build"
)

// idleInterval is how often dev looks for a secret that has changed. Any process may set one in the data folder.
const idleInterval = 250 * time.Millisecond

// devLoop is one use of `reprise dev`.
type devLoop struct {
	project          *project
	access           deployFlags
	allowChangedArgs bool
	watcher          *watch.Watcher
	host             *hosting.Host
	client           *client.Client

	// mu guards the rest. Only run changes deployed and worker, so it may read them without.
	mu sync.Mutex
	// deployed is the last good build, or nil.
	deployed *client.Deployment
	devWorker
}

// devBuild is what a save has made. worker is nil if the module needs none.
type devBuild struct {
	options client.DeployOptions
	wasm    []byte
	worker  *builtWorker
}

func (d *devLoop) startWatching(ctx context.Context) error {
	list, err := d.sources(ctx)
	if err == nil {
		d.watcher = watch.New(list)
	}
	return err
}

func (d *devLoop) sources(ctx context.Context) (func() []string, error) {
	list, err := build.Sources(ctx, d.project.path)
	return func() []string { return append(list(), filepath.Join(d.project.path, projectfile.Name)) }, err
}

// run builds and deploys after each save until ctx ends. It closes built when the first build is over, however that went.
func (d *devLoop) run(ctx context.Context, built chan<- struct{}) {
	defer func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.stopWorker()
	}()
	firstIsOver := sync.OnceFunc(func() { close(built) })
	defer firstIsOver()
	for ctx.Err() == nil {
		untilSaved, saved := context.WithCancel(ctx)
		var watching sync.WaitGroup
		watching.Go(func() {
			_ = d.watcher.Wait(untilSaved)
			saved()
		})
		if err := d.update(ctx, untilSaved); untilSaved.Err() == nil {
			d.report(err)
			firstIsOver()
			d.idle(untilSaved, refusedFor(err, "secret_not_found"))
		}
		saved()
		watching.Wait()
	}
}

// update gives up a build that a save has overtaken. Once it has begun to deploy, it goes on.
func (d *devLoop) update(ctx, untilSaved context.Context) error {
	began := time.Now()
	b, err := d.build(untilSaved)
	if err != nil {
		return err
	}
	if err := d.deploy(ctx, &b); err != nil {
		return err
	}
	note("Deployed %s (%s) in %.1f s", strings.Join(d.deployed.Workflows, ", "), shortHash(d.deployed.Module), time.Since(began).Seconds())
	if err := d.moveRuns(ctx, b.options.DropSettings); err != nil && ctx.Err() == nil {
		note("Could not move all the open runs: %v", err)
	}
	return nil
}

func (d *devLoop) report(err error) {
	if err == nil {
		return
	}
	next := "The last good build is still running."
	if d.deployed == nil {
		next = "It is built again at the next save."
	}
	fmt.Fprintf(os.Stderr, "error: %s\n%s\n", terminal.Lines(err.Error()), next)
}

func (d *devLoop) build(ctx context.Context) (b devBuild, err error) {
	if b.options, err = d.access.options(d.project.path); err != nil {
		return b, err
	}
	working, giveUp := context.WithCancel(ctx)
	defer giveUp()
	worker := sync.OnceValues(func() (*builtWorker, error) { return d.project.worker(working) })
	// Only the module can tell whether a worker is needed, but the last build is a good guess.
	var guessing sync.WaitGroup
	if d.worker != nil {
		guessing.Go(func() { _, _ = worker() })
		defer func() {
			giveUp()
			guessing.Wait()
			if unused, _ := worker(); b.worker == nil {
				unused.remove()
			}
		}()
	}
	if b.wasm, err = d.project.module(ctx); err != nil {
		return b, err
	}
	native, err := d.host.NativeActivities(ctx, b.wasm)
	if err == nil && len(native) > 0 {
		b.worker, err = worker()
	}
	return b, err
}

func (d *devLoop) deploy(ctx context.Context, b *devBuild) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	// Once all the settings are the project's own, one that is gone was taken out on purpose.
	if d.deployed != nil && len(d.deployed.Kept) == 0 {
		b.options.DropSettings = true
	}
	// Otherwise the old worker could answer for the new module.
	if d.needsRestart(b.worker) {
		d.stopWorker()
	}
	deployment, err := d.client.Deploy(ctx, b.wasm, b.options)
	if err == nil {
		noteSettings(deployment)
		d.deployed = &deployment
		d.setWorker(b.worker)
	} else {
		b.worker.remove()
	}
	d.syncWorker(ctx)
	return err
}

func (d *devLoop) moveRuns(ctx context.Context, dropSettings bool) error {
	u := upgrader{
		client: d.client, summary: report.Upgrade{Module: d.deployed.Module},
		options: client.UpgradeOptions{AllowChangedArgs: d.allowChangedArgs, DropSettings: dropSettings},
	}
	err := u.upgradeAll(ctx, openRuns(ctx, d.client, d.deployed.Workflows), defaultUpgradesAtOnce)
	u.summary.Sort()
	fmt.Fprint(os.Stderr, u.summary.Brief())
	return err
}

// idle follows the secrets until ctx ends. If the deploy lacked one, it returns once that is set.
func (d *devLoop) idle(ctx context.Context, lackedSecret bool) {
	ticks := time.NewTicker(idleInterval)
	defer ticks.Stop()
	for listed := false; ; listed = true {
		select {
		case <-ctx.Done():
			return
		case <-ticks.C:
		}
		// This waits for a tick, so that it does not slow the new code's first answer.
		if !listed {
			if list, err := d.sources(ctx); err == nil {
				d.watcher.SetList(list)
			}
		}
		d.followSecrets(ctx)
		if lackedSecret && d.hasSecrets(ctx) {
			return
		}
	}
}

func (d *devLoop) hasSecrets(ctx context.Context) bool {
	options, optionsErr := d.access.options(d.project.path)
	set, err := d.client.Secrets(ctx)
	missing := func(name string) bool { return !slices.Contains(set, name) }
	return optionsErr == nil && err == nil && !slices.ContainsFunc(options.Secrets, missing)
}

func (d *devLoop) followSecrets(ctx context.Context) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.syncWorker(ctx)
}

// syncWorker starts the worker if it is stopped, or if its settings or secrets have changed.
func (d *devLoop) syncWorker(ctx context.Context) {
	if d.worker == nil {
		return
	}
	values, err := workerValues(ctx, d.host, *d.deployed)
	if ctx.Err() == nil {
		d.runWorker(values, err)
	}
}
