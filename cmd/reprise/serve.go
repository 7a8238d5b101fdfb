package main

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/hosting"
	"github.com/reprise-engine/reprise/cmd/reprise/internal/terminal"
	"github.com/reprise-engine/reprise/host"
	"github.com/reprise-engine/reprise/sdk/tuning"
)

// Dev has these flags too.
const (
	defaultListen = "127.0.0.1:7420"
	listenUsage   = "the `ADDR` to listen on; port 0 picks a free one"
	tokenUsage    = "an admin's bearer token, beside those of reprise token create; beyond loopback, one of either is needed"
)

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the server",
		Long:  "Run the server. An interrupt shuts it down gracefully, and a second one ends it at once.",
	}
	s := hosting.Settings{KeepTrying: true}
	flags := cmd.Flags()
	flags.SortFlags = false
	listen := flags.String("listen", defaultListen, listenUsage)
	flags.StringVar(&s.Token, "token", "", tokenUsage)
	certFile := flags.String("tls-cert", "", "speak TLS, with the certificate chain in this PEM `FILE`")
	keyFile := flags.String("tls-key", "", "the PEM `FILE` with that certificate's key")
	flags.StringVar(&s.OTLPEndpoint, "otlp-endpoint", "", "send traces to the OTLP/HTTP collector at this `URL`")
	registerStoreFlag(flags, &s)
	flags.StringVar(&s.Broker, "broker", "", "the broker's `URL`, or @FILE that holds it; by default sql with PostgreSQL or MySQL, and otherwise memory")
	spanVar(flags, &s.Grace, "grace", host.DefaultGrace, "how long running activities get to finish at shutdown")
	level := flags.String("log-level", "info", "debug, info, warn or error")
	format := flags.String("log-format", "text", "text or json")
	test := flags.Bool("test", false, "serve sdk/workflowtest on a temporary store, until standard input closes")
	fromEnvironment(flags, "listen", "token", "tls-cert", "tls-key", "otlp-endpoint", "broker", "grace", "log-level", "log-format", "test")
	registerHostFlags(flags, &s)

	return action(cmd, func(ctx context.Context, _ []string) (err error) {
		if s.Lease == 0 {
			return errNoLease
		}
		tuning.RelaxTimers()
		s.Grace = max(s.Grace, time.Nanosecond) // To a host, zero means the default.
		var least slog.Level
		if least.UnmarshalText([]byte(*level)) != nil {
			return usagef("--log-level is %q: it must be debug, info, warn or error", *level)
		}
		newHandler, ok := logFormats[*format]
		if !ok {
			return usagef("--log-format is %q: it must be text or json", *format)
		}
		s.Logger = slog.New(newHandler(&slog.HandlerOptions{Level: least}))
		if s.TLS, err = hosting.TLSConfig(*certFile, *keyFile, s.Logger); err != nil {
			return err
		}
		if *test {
			// Its store is new, whatever the default data folder holds.
			s.Data = os.DevNull
			for _, name := range []string{"data", "store", "broker", "secret-key-file"} {
				if flags.Changed(name) {
					return usagef("--test has a temporary store of its own, and takes no --%s", name)
				}
			}
			return serve(untilParentEnds(ctx), *listen, hosting.OpenTestBed, s, slog.New(newHandler(nil)))
		}
		if err := resolveURLs(s.Logger, &s.Store, &s.Broker); err != nil {
			return err
		}
		return serve(ctx, *listen, hosting.Open, s, slog.New(newHandler(nil)))
	})
}

// untilParentEnds returns a context that ends when standard input closes, as a
// pipe does however the process at its other end dies.
func untilParentEnds(ctx context.Context) context.Context {
	// The log's pipe closes too, and a line for it must not end the clean-up.
	signal.Ignore(syscall.SIGPIPE)
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		cancel()
	}()
	return ctx
}

type opener func(context.Context, hosting.Settings) (*hosting.Host, error)

var logFormats = map[string]func(*slog.HandlerOptions) slog.Handler{
	"text": func(o *slog.HandlerOptions) slog.Handler { return slog.NewTextHandler(os.Stderr, o) },
	"json": func(o *slog.HandlerOptions) slog.Handler { return slog.NewJSONHandler(terminal.JSON(os.Stderr), o) },
}

// serve tells its address to always, since with port 0 the log is the only way to learn it.
func serve(ctx context.Context, address string, open opener, s hosting.Settings, always *slog.Logger) error {
	// A port that is taken is found before anything is made on disk.
	listener, err := hosting.Listen(ctx, address, &s)
	if err != nil {
		return err
	}
	h, err := open(ctx, s)
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	if err := h.MarkServed(); err != nil {
		return errors.Join(err, listener.Close(), h.Close())
	}
	ctx, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() {
		h.Run(ctx)
		stop()
	})
	running.Go(func() {
		<-ctx.Done()
		s.Logger.Info("shutting down", "grace", s.Grace)
	})
	always.Info("listening", "addr", listener.Addr().String())
	err = h.Serve(ctx, listener)
	stop()
	running.Wait()
	return errors.Join(err, h.Err(), h.Close())
}
