package rpc

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"github.com/hashicorp/go-plugin/runner"
	"google.golang.org/grpc"

	"github.com/reprise-engine/reprise/plugins/rpc/internal/pb"
)

// handshakeTimeout is how long an executable has to show that it is a plugin.
// Opening its backend, which may migrate a database, is not counted.
const handshakeTimeout = 30 * time.Second

// A process is one life of a plugin, with its backend open.
type process struct {
	kind   kind
	child  *child
	client *plugin.Client
	conn   *grpc.ClientConn
}

func startProcess(ctx context.Context, k kind, p Plugin) (*process, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	proc := &process{kind: k, child: newChild(p)}
	proc.client = plugin.NewClient(&plugin.ClientConfig{
		HandshakeConfig:  handshake,
		Plugins:          plugin.PluginSet{servicesName: services{}},
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		StartTimeout:     handshakeTimeout,
		UnixSocketConfig: &plugin.UnixSocketConfig{TempDir: socketParent()},
		// Windows has a loopback port, open to every user, in place of a socket
		// in a private folder.
		AutoMTLS:   runtime.GOOS == "windows",
		Logger:     hclog.NewNullLogger(),
		SyncStdout: &logWriter{logger: p.Logger},
		SyncStderr: &logWriter{logger: p.Logger},
		GRPCDialOptions: []grpc.DialOption{
			grpc.WithStaticStreamWindowSize(windowBytes), grpc.WithStaticConnWindowSize(windowBytes),
			grpc.WithIdleTimeout(0),
		},
		RunnerFunc: func(_ hclog.Logger, template *exec.Cmd, socketDir string) (runner.Runner, error) {
			proc.child.cmd.Env, proc.child.socketDir = template.Env, socketDir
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
	_, err := pb.NewBackendClient(proc.conn).Open(ctx, &pb.OpenRequest{Kind: k.name, Url: []byte(p.URL)})
	if err != nil {
		proc.stop()
		return nil, k.fromStatus(ctx, err)
	}
	// The connection outlives its socket's name, and with that gone nothing is
	// left behind even if host and plugin are killed together.
	proc.child.removeSocket()
	p.Logger.Debug("the plugin started", "path", p.Path, "pid", proc.child.ID())
	return proc, nil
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
	if _, err := pb.NewBackendClient(p.conn).Close(ctx, &pb.Empty{}); err != nil {
		return fmt.Errorf("close the %s: %w", p.kind.name, p.kind.fromStatus(ctx, err))
	}
	return nil
}

// stop ends the process, by force if it lingers, and waits for it.
func (p *process) stop() {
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
