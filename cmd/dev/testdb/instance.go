package testdb

import (
	"bufio"
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"net"
	"os"
	"sync"
	"time"
)

const startTimeout = 3 * time.Minute

var errExited = errors.New("it exited")

// Instance is a server and its temporary folder, tied to no test.
type Instance struct {
	kind     Kind
	programs programs
	durable  bool
	args     []string // follow the usual ones
	dir      string
	password string
	port     int
	owner    *account // nil for the current user
	// arguments, unless nil, stands in for serverArguments.
	arguments func() []string

	mu      sync.Mutex
	running *process // nil while it is down
}

// StartShared starts a server for many tests to share. As it is never restarted, it does
// not sync to disk.
func StartShared(kind Kind) (*Instance, error) { return launch(kind, false, "") }

// StartDurable starts a server that syncs to disk.
func StartDurable(kind Kind) (*Instance, error) { return launch(kind, true, "") }

func launch(kind Kind, durable bool, parent string, args ...string) (*Instance, error) {
	found, err := findPrograms(kind)
	if err != nil {
		return nil, err
	}
	// Not t.TempDir: its paths are too long for a socket, and closed to other users.
	dir, err := os.MkdirTemp(parent, "reprise-"+string(kind)+"-")
	if err != nil {
		return nil, err
	}
	// The random part keeps a stranger on the same port from passing for this server.
	in := &Instance{kind: kind, programs: found, durable: durable, dir: dir, password: "p@ss:w/r?d#%& +" + rand.Text()[:10]}
	in.args = args
	if err = in.setUp(); err == nil {
		err = in.serveOnFreePort()
	}
	if err != nil {
		err = fmt.Errorf("%s does not start, so a part of it may be %w: %w", kind, ErrNotInstalled, err)
		return nil, errors.Join(err, in.Close())
	}
	return in, nil
}

// NewDatabase returns the URL of an empty database. For Redis it returns the server's URL.
func (in *Instance) NewDatabase() (string, error) {
	if in.kind == Redis {
		return in.URL(), nil
	}
	_, url, err := createDatabase(in.kind, in.URL())
	return url, err
}

// PID returns the ID of the server's first process, or 0 while it is down.
func (in *Instance) PID() int {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.running == nil {
		return 0
	}
	return in.running.cmd.Process.Pid
}

// Close kills the server and removes its data.
func (in *Instance) Close() error {
	in.kill()
	return os.RemoveAll(in.dir)
}

func (in *Instance) setUp() error {
	if err := os.WriteFile(in.path("credentials"), []byte(in.credentials()), 0o600); err != nil {
		return err
	}
	if in.kind == Postgres && os.Geteuid() == 0 { // It refuses to run as root.
		var err error
		if in.owner, err = giveToNobody(in.dir, in.path("credentials")); err != nil {
			return err
		}
	}
	if in.programs.setup == "" {
		return nil
	}
	p, err := startProcess(in.dir, in.owner, in.programs.setup, in.setupArguments())
	if err != nil {
		return err
	}
	select {
	case <-p.exited:
		return in.withLog(p.err)
	case <-time.After(startTimeout):
		p.kill()
		return in.withLog(errors.New("setting up took too long"))
	}
}

// serveOnFreePort picks below the range of outgoing connections, one of which could
// otherwise take the port while the server is down.
func (in *Instance) serveOnFreePort() error {
	err := errors.New("no free port")
	for tries, starts := 0, 0; tries < 100 && starts < 3; tries++ {
		in.port = 15000 + mathrand.IntN(15000)
		probe, taken := net.Listen("tcp", in.address())
		if taken != nil {
			continue
		}
		_ = probe.Close()
		starts++
		if err = in.serve(); !errors.Is(err, errExited) { // It exits if another got there first.
			break
		}
	}
	return err
}

func (in *Instance) serve() error {
	arguments := in.serverArguments
	if in.arguments != nil {
		arguments = in.arguments
	}
	p, err := startProcess(in.dir, in.owner, in.programs.server, append(arguments(), in.args...))
	if err != nil {
		return err
	}
	deadline := time.After(startTimeout)
	for {
		if err = in.ping(); err == nil {
			in.running = p
			return nil
		}
		select {
		case <-p.exited:
			return in.withLog(fmt.Errorf("%w: %s", errExited, p.cmd.ProcessState))
		case <-deadline:
			p.kill()
			return in.withLog(fmt.Errorf("it does not answer: %w", err))
		case <-time.After(50 * time.Millisecond):
		}
	}
}

func (in *Instance) ping() error {
	if in.kind != Redis {
		return administer(in.kind, in.URL(), func(ctx context.Context, db *sql.DB) error { return db.PingContext(ctx) })
	}
	conn, err := net.DialTimeout("tcp", in.address(), time.Second)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	_ = conn.SetDeadline(time.Now().Add(5 * time.Second))
	if _, err := fmt.Fprintf(conn, "AUTH %q\r\n", in.password); err != nil {
		return err
	}
	reply, err := bufio.NewReader(conn).ReadString('\n')
	if err == nil && reply != "+OK\r\n" {
		err = fmt.Errorf("redis answered %q", reply)
	}
	return err
}

func (in *Instance) kill() {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.running != nil {
		in.running.kill()
		in.running = nil
	}
}

func (in *Instance) restart() (err error) {
	in.kill()
	in.mu.Lock()
	defer in.mu.Unlock()
	// A server refuses to start while a dying process still holds its memory or its port.
	for range 20 {
		if err = in.serve(); !errors.Is(err, errExited) {
			break
		}
		time.Sleep(100 * time.Millisecond)
	}
	return err
}

// withLog adds the end of the server's log to an error, since the folder is soon gone.
func (in *Instance) withLog(err error) error {
	if err == nil {
		return nil
	}
	log, _ := os.ReadFile(in.path(logName))
	return fmt.Errorf("%w\n%s", err, log[max(0, len(log)-3000):])
}
