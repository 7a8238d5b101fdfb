package rpc

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"github.com/hashicorp/go-plugin/runner"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"github.com/reprise-engine/reprise/plugins/rpc/internal/pb"
)

// handshakeTimeout is how long an executable has to show that it is a plugin.
// Opening its backend, which may migrate a database, is not counted.
const handshakeTimeout = 30 * time.Second

// A process is one life of a plugin, from its handshake to its end.
type process struct {
	kind   kind
	child  *child
	client *plugin.Client
	conn   *grpc.ClientConn
	censor censor

	watchdog *watchdog
	// watched ends when the process is stopped, and watchers are those who wait for that.
	watched  context.Context
	unwatch  context.CancelFunc
	watchers sync.WaitGroup
}

func startProcess(ctx context.Context, k kind, p Plugin) (*process, error) {
	proc, err := connectProcess(ctx, k, p)
	if err != nil {
		return nil, err
	}
	if _, err := openMethod.invoke(ctx, proc.conn, &pb.OpenRequest{Kind: k.name, Url: []byte(p.URL)}); err != nil {
		proc.stop()
		if status.Code(err) == codes.InvalidArgument { // it is of the other kind
			return nil, fmt.Errorf("start the %s plugin %s: %w", k.name, p.Path, proc.decode(ctx, err))
		}
		return nil, proc.decode(ctx, err)
	}
	proc.probe(func() { _, _ = pingMethod.invoke(proc.watched, proc.conn, &pb.Empty{}) })
	p.Logger.Debug("the plugin started", "path", p.Path, "pid", proc.child.ID())
	return proc, nil
}

// connectProcess returns a process that is watched, and has yet to open its backend.
func connectProcess(ctx context.Context, k kind, p Plugin) (*process, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	proc := &process{kind: k, child: newChild(p), censor: newCensor(p.URL), watchdog: newWatchdog(p)}
	if err := verifyChecksum(proc.child.cmd.Path, p.SHA256); err != nil {
		proc.child.stop()
		return nil, fmt.Errorf("start the %s plugin %s: %w", k.name, p.Path, err)
	}
	proc.watched, proc.unwatch = context.WithCancel(context.Background())
	proc.client = plugin.NewClient(&plugin.ClientConfig{
		HandshakeConfig:  handshake,
		Plugins:          plugin.PluginSet{servicesName: services{}},
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		StartTimeout:     handshakeTimeout,
		UnixSocketConfig: &plugin.UnixSocketConfig{TempDir: socketParent()},
		// Windows has a loopback port, open to every user, in place of a socket
		// in a private folder.
		AutoMTLS:    runtime.GOOS == "windows",
		Logger:      hclog.NewNullLogger(),
		SkipHostEnv: true,
		SyncStdout:  newLogWriter(p),
		SyncStderr:  newLogWriter(p),
		GRPCDialOptions: []grpc.DialOption{
			grpc.WithStaticStreamWindowSize(windowBytes), grpc.WithStaticConnWindowSize(windowBytes),
			grpc.WithIdleTimeout(0), grpc.WithUnaryInterceptor(proc.watchdog.intercept),
		},
		RunnerFunc: func(_ hclog.Logger, template *exec.Cmd, socketDir string) (runner.Runner, error) {
			proc.child.cmd.Env, proc.child.socketDir = append(inheritable(os.Environ()), template.Env...), socketDir
			return proc.child, nil
		},
	})
	if err := proc.connect(ctx); err != nil {
		proc.stop()
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, fmt.Errorf("start the %s plugin %s: %w", k.name, p.Path, proc.child.explain(err))
	}
	proc.watchers.Go(func() { proc.killIfHung(p.Logger) })
	health := grpc_health_v1.NewHealthClient(proc.conn)
	// Any answer will do. Waiting for the first also shows that the connection is made.
	alive := func() { _, _ = health.Check(proc.watched, &grpc_health_v1.HealthCheckRequest{}) }
	defer context.AfterFunc(ctx, proc.child.kill)()
	alive()
	proc.probe(alive)
	// The connection outlives its socket's name, and with that gone nothing is
	// left behind even if host and plugin are killed together.
	proc.child.removeSocket()
	return proc, nil
}

func (p *process) probe(call func()) {
	p.watchers.Go(func() { p.watchdog.probe(p.watched, call) })
}

func (p *process) killIfHung(logger *slog.Logger) {
	if why := p.watchdog.watch(p.watched); why != "" {
		logger.Error("the plugin hangs, and will be killed", "reason", why)
		p.child.kill()
		_ = p.conn.Close() // which a process that the plugin started might hold open
	}
}

// decode returns the error of a call that was made with ctx.
func (p *process) decode(ctx context.Context, err error) error {
	return p.kind.fromStatus(ctx, p.censor.status(err))
}

func (p *process) connect(ctx context.Context) error {
	defer context.AfterFunc(ctx, p.child.kill)()
	protocol, err := p.client.Client()
	if err != nil {
		return err
	}
	conn, err := protocol.Dispense(servicesName)
	if err != nil {
		return err
	}
	p.conn = conn.(*grpc.ClientConn)
	return nil
}

// close closes the backend and ends the process.
func (p *process) close() error {
	defer p.stop()
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	if _, err := closeMethod.invoke(ctx, p.conn, &pb.Empty{}); err != nil {
		return fmt.Errorf("close the %s: %w", p.kind.name, p.decode(ctx, err))
	}
	return nil
}

// stop ends the process, by force if it lingers, and waits for it.
func (p *process) stop() {
	p.unwatch()
	p.watchers.Wait()
	p.child.stop()
	p.client.Kill() // only releases the connection and go-plugin's goroutines by now
	p.child.removeSocket()
}

// socketParent returns where to make the socket's folder. A socket's path has
// room for about 100 bytes, of which go-plugin's names take 38.
func socketParent() string {
	dir := os.TempDir()
	if _, err := os.Stat(dir); runtime.GOOS != "windows" && (err != nil || len(dir) > 60) {
		return "/tmp"
	}
	return dir
}
