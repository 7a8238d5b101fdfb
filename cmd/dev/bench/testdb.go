package main

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"testing"
)

// outsideTest stands in for the test that package testdb expects, with the methods that it calls.
type outsideTest struct {
	testing.TB
	cleanups *cleanups
	err      error
}

// call returns what f reported. f has its own goroutine, which Fatal and Skip end.
func (t *outsideTest) call(f func()) error {
	t.err = nil
	var running sync.WaitGroup
	running.Go(f)
	running.Wait()
	return t.err
}

func (t *outsideTest) Helper() {}

func (t *outsideTest) Cleanup(f func()) { t.cleanups.add(func() error { return t.call(f) }) }

func (t *outsideTest) Error(args ...any) { t.err = errors.Join(t.err, errors.New(fmt.Sprint(args...))) }

func (t *outsideTest) Errorf(format string, args ...any) { t.Error(fmt.Sprintf(format, args...)) }

func (t *outsideTest) Fatal(args ...any) {
	t.Error(args...)
	runtime.Goexit()
}

func (t *outsideTest) Fatalf(format string, args ...any) { t.Fatal(fmt.Sprintf(format, args...)) }

func (t *outsideTest) Skip(args ...any) {
	t.err = fmt.Errorf("%w: %s", errNotInstalled, fmt.Sprint(args...))
	runtime.Goexit()
}
