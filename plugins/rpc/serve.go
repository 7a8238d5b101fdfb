package rpc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/reprise-engine/reprise/plugins/rpc/internal/pb"
)

// exitGrace is how long a plugin without a host waits for its backend to close.
const exitGrace = time.Second

// pingTimeout bounds a backend's Ping.
const pingTimeout = 5 * time.Second

// backend is what stores and brokers have in common.
type backend interface {
	Ping(ctx context.Context) error
	Close() error
}

// backendServer opens a backend and holds it for the contract's own service.
type backendServer[B backend] struct {
	kind kind
	open func(ctx context.Context, url string) (B, error)

	opening  sync.Mutex
	opened   atomic.Pointer[B]
	closing  sync.Once
	closeErr error
}

func (s *backendServer[B]) service() *grpc.ServiceDesc {
	return &grpc.ServiceDesc{
		ServiceName: backendService,
		Methods:     []grpc.MethodDesc{openMethod.servedBy(s.Open), pingMethod.servedBy(s.Ping), closeMethod.servedBy(s.Close)},
	}
}

func (s *backendServer[B]) Open(ctx context.Context, req *pb.OpenRequest) (*pb.Empty, error) {
	s.opening.Lock()
	defer s.opening.Unlock()
	if req.GetKind() != s.kind.name {
		return nil, status.Errorf(codes.InvalidArgument, "the plugin is a %s, not a %s: give it to the host as its %[1]s", s.kind.name, req.GetKind())
	}
	if s.opened.Load() != nil {
		return nil, status.Errorf(codes.FailedPrecondition, "the %s is open already", s.kind.name)
	}
	b, err := s.open(ctx, string(req.GetUrl()))
	if err != nil {
		return nil, s.kind.toStatus(ctx, err)
	}
	s.opened.Store(&b)
	return &pb.Empty{}, nil
}

func (s *backendServer[B]) Ping(ctx context.Context, _ *pb.Empty) (*pb.Empty, error) {
	return &pb.Empty{}, s.use(ctx, func(b B) error {
		// Answering for a database that is silent shows the host that the plugin is sound.
		limited, cancel := context.WithTimeout(ctx, pingTimeout)
		defer cancel()
		err := b.Ping(limited)
		if err != nil && limited.Err() != nil && !errors.Is(err, s.kind.unavailable) {
			return fmt.Errorf("%w: no answer within %s: %w", s.kind.unavailable, pingTimeout, err)
		}
		return err
	})
}

func (s *backendServer[B]) Close(ctx context.Context, _ *pb.Empty) (*pb.Empty, error) {
	return &pb.Empty{}, s.use(ctx, func(b B) error {
		s.closing.Do(func() { s.closeErr = b.Close() })
		return s.closeErr
	})
}

// use calls f with the open backend, and encodes its error.
func (s *backendServer[B]) use(ctx context.Context, f func(B) error) error {
	b := s.opened.Load()
	if b == nil {
		return status.Errorf(codes.FailedPrecondition, "the %s is not open", s.kind.name)
	}
	return s.kind.toStatus(ctx, f(*b))
}

// answer returns the entry of a method that needs the open backend. It converts the request and the reply.
func answer[B backend, Query, Answer, Request, Reply any](
	s *backendServer[B], m method[Request, Reply], serve func(B, context.Context, Query) (Answer, error),
) grpc.MethodDesc {
	return m.servedBy(func(ctx context.Context, request *Request) (reply *Reply, err error) {
		err = s.use(ctx, func(b B) error {
			a, err := serve(b, ctx, convert[Query](request))
			reply = convert[*Reply](a)
			return err
		})
		return reply, err
	})
}

// serve runs the plugin, with its contract's service, and exits.
func (s *backendServer[B]) serve(contract *grpc.ServiceDesc) {
	if os.Getenv(handshake.MagicCookieKey) != handshake.MagicCookieValue {
		fmt.Fprintf(os.Stderr, "This is a %s plugin for reprise, which starts it when it is needed.\n", s.kind.name)
		os.Exit(1)
	}
	// Signals to the process group are for the host to act on. SIGPIPE comes
	// of logging to a host that is gone, and would cut the cleaning up short.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelDebug})))

	go func() {
		// The host holds the other end of this pipe, and every operating
		// system closes it however the host ends.
		_, _ = io.Copy(io.Discard, os.Stdin)
		s.exit(0)
	}()
	plugin.Serve(&plugin.ServeConfig{
		HandshakeConfig: handshake,
		Logger:          hclog.New(&hclog.LoggerOptions{Level: hclog.Error, DisableTime: true}),
		Plugins:         plugin.PluginSet{servicesName: services{served: []*grpc.ServiceDesc{s.service(), contract}}},
		GRPCServer: func(options []grpc.ServerOption) *grpc.Server {
			return grpc.NewServer(append(options,
				grpc.MaxRecvMsgSize(maxMessageBytes),
				grpc.StaticStreamWindowSize(windowBytes), grpc.StaticConnWindowSize(windowBytes),
				// A new goroutine for each read would grow its stack each time.
				grpc.NumStreamWorkers(uint32(4+runtime.GOMAXPROCS(0))))...)
		},
	})
	s.exit(1) // a host stops a plugin through its input, so serving has failed
}

func (s *backendServer[B]) exit(code int) {
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		_, _ = s.Close(context.Background(), nil) // there is no one left to tell
	}()
	select {
	case <-closed:
	case <-time.After(exitGrace):
	}
	removeSocket()
	os.Exit(code)
}

// removeSocket cleans up after a host that died before it had connected. It
// tries more than once because go-plugin may be making the socket just now.
func removeSocket() {
	dir := os.Getenv(plugin.EnvUnixSocketDir)
	for range 3 {
		entries, err := os.ReadDir(dir)
		if err != nil {
			return
		}
		for _, e := range entries {
			if ours, _ := filepath.Match("plugin[0-9]*", e.Name()); ours {
				_ = os.Remove(filepath.Join(dir, e.Name()))
			}
		}
		_ = os.Remove(dir)
	}
}
