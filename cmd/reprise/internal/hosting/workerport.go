package hosting

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/filelock"
)

// WorkerPort is a port on loopback for the one worker that this process starts.
type WorkerPort struct {
	// Env tells the worker where the port is, its token and its ID.
	Env []string

	listener *countingListener
	claim    *os.File
	stop     context.CancelFunc
	served   chan error
}

// OpenWorkerPort is for a host of InProcess or WithClient. Close the port once the worker has stopped and Run has returned.
func (h *Host) OpenWorkerPort() (*WorkerPort, error) {
	id, claim, err := claimWorkerID(h.settings.Data)
	if err != nil {
		return nil, fmt.Errorf("choose the worker's ID: %w", err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open a port for the worker: %w", err), claim.Close())
	}
	serving, stop := context.WithCancel(context.Background())
	p := &WorkerPort{listener: &countingListener{Listener: listener}, claim: claim, stop: stop, served: make(chan error, 1)}
	p.Env = []string{
		"REPRISE_SERVER=http://" + listener.Addr().String(), "REPRISE_TOKEN=" + h.settings.ownToken, "REPRISE_WORKER_ID=" + id,
	}
	go func() { p.served <- h.Serve(serving, p.listener) }()
	return p, nil
}

// Connections counts those that have been made to the port.
func (p *WorkerPort) Connections() int64 { return p.listener.accepted.Load() }

// Close closes the port, and frees the worker's ID.
func (p *WorkerPort) Close() error {
	p.stop()
	return errors.Join(<-p.served, p.claim.Close())
}

// claimWorkerID returns the first of the data folder's IDs that no other process has claimed. So a worker
// replaces one that has died, which frees its tasks at once, and never one that is running.
func claimWorkerID(data string) (id string, claim *os.File, err error) {
	for n := 1; claim == nil; n++ {
		claim, err = filelock.Open(filepath.Join(data, fmt.Sprintf("worker-%d.lock", n)), filelock.TryExclusive)
		if err != nil && !errors.Is(err, filelock.ErrHeld) {
			return "", nil, err
		}
	}
	stored, err := io.ReadAll(claim)
	if id = strings.TrimSpace(string(stored)); err == nil && id == "" {
		// It is random because data folders may share a store.
		id = "local-" + strings.ToLower(rand.Text()[:12])
		_, err = claim.WriteString(id)
	}
	if err != nil {
		return "", nil, errors.Join(err, claim.Close())
	}
	return id, claim, nil
}

type countingListener struct {
	net.Listener
	accepted atomic.Int64
}

func (l *countingListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err == nil {
		l.accepted.Add(1)
	}
	return conn, err
}
