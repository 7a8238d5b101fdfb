package main

import (
	"bytes"
	"maps"
	"os"
	"sync/atomic"
	"time"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/hosting"
)

// devGrace is how long a save waits for the native activities that are running. Those that need longer are made again.
const devGrace = time.Second

// devWorker is the worker of dev's last good build.
type devWorker struct {
	port *hosting.WorkerPort
	// worker is nil if that build has no native activities.
	worker *builtWorker
	// stop is nil while the worker is stopped. values are the settings and secrets that it was started with.
	stop   func()
	values map[string][]byte
	// unreadable means that the user has been told that the secrets cannot be read.
	unreadable bool
	// gaveUp means that it cannot start.
	gaveUp atomic.Bool
}

// needsRestart is false if next is the program that is running.
func (d *devWorker) needsRestart(next *builtWorker) bool {
	return d.worker == nil || next == nil || d.gaveUp.Load() || !sameContent(d.worker.file, next.file)
}

func sameContent(pathA, pathB string) bool {
	a, errA := os.ReadFile(pathA)
	b, errB := os.ReadFile(pathB)
	return errA == nil && errB == nil && bytes.Equal(a, b)
}

// setWorker takes next over. One that is still running is the same program, and stays.
func (d *devWorker) setWorker(next *builtWorker) {
	if d.stop != nil {
		next.remove()
		return
	}
	d.worker.remove()
	d.worker = next
}

// runWorker has the worker run with the values, unless they could not be read.
func (d *devWorker) runWorker(values map[string][]byte, unread error) {
	if unread != nil && !d.unreadable {
		note("error: %v", unread)
	}
	if d.unreadable = unread != nil; d.unreadable {
		return
	}
	if d.stop != nil {
		if maps.EqualFunc(values, d.values, bytes.Equal) {
			return
		}
		d.stopWorker()
		note("The settings or secrets have changed. Restarting the worker.")
	}
	d.gaveUp.Store(false)
	d.values = values
	d.stop = d.worker.supervise(d.port, values, devGrace, func(err error) {
		d.gaveUp.Store(true)
		note("error: %v. It is started again at the next save.", err)
	})
}

func (d *devWorker) stopWorker() {
	if d.stop != nil {
		d.stop()
		d.stop = nil
	}
}
