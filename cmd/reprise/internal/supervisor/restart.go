package supervisor

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const (
	firstPause   = 100 * time.Millisecond
	longestPause = 5 * time.Second
	// A worker that has lasted this long is started again after firstPause.
	steadyAfter = 10 * time.Second
	// maxFailedStarts is how many in a row show that a worker will never start.
	maxFailedStarts = 4
)

// Supervisor keeps a worker running.
type Supervisor struct {
	Process
	// Connections counts those that workers have made to the host. By it the
	// supervisor tells a worker that has died from one that never started.
	Connections func() int64
	// Warn is told of each restart, and of a worker that is slow to connect.
	Warn func(string)
}

// Run returns nil once ctx has ended and the worker has stopped, or an error if the worker cannot start.
func (s Supervisor) Run(ctx context.Context) error {
	pause, failedStarts := firstPause, 0
	for {
		began := time.Now()
		connected, err := s.runOnce(ctx)
		switch {
		case ctx.Err() != nil:
			return nil
		case connected:
			failedStarts = 0
		case err == nil:
			return errors.New("the worker ended without serving its native activities: its main must call worker.Main")
		default:
			failedStarts++
		}
		if failedStarts == maxFailedStarts {
			return fmt.Errorf("the worker cannot start: it ended %d times before it connected, last with: %w", failedStarts, err)
		}
		if time.Since(began) >= steadyAfter {
			pause = firstPause
		}
		how := "exit status 0"
		if err != nil {
			how = err.Error()
		}
		s.Warn(fmt.Sprintf("The worker ended (%s). Starting it again in %s.", how, pause))
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pause):
		}
		pause = min(2*pause, longestPause)
	}
}

func (s Supervisor) runOnce(ctx context.Context) (connected bool, _ error) {
	before := s.Connections()
	slow := time.AfterFunc(steadyAfter, func() {
		if s.Connections() == before {
			s.Warn("The worker has not connected yet. Native activities wait until its main calls worker.Main.")
		}
	})
	defer slow.Stop()
	err := s.Process.Run(ctx)
	return s.Connections() != before, err
}
