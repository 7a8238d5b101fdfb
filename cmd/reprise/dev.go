package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/hosting"
	"github.com/reprise-engine/reprise/sdk/client"
)

func devCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "dev [DIR]",
		Short: "Run a server and a project's worker, and deploy the project whenever it is saved",
		Long: "Run a server and a project's worker, and deploy the project whenever it is saved.\n\n" +
			"DIR is the current folder by default. After each deploy it moves the open runs that replay on the\n" +
			"new code, and names the others. If a build fails, the last good one keeps running.",
	}
	// It takes no --store, so that no variable can have it move the runs of a real server.
	s := hosting.Settings{Grace: runGrace, TrustModules: true, InterpretModules: true}
	var d devLoop
	flags := cmd.Flags()
	flags.SortFlags = false
	listen := flags.String("listen", defaultListen, listenUsage)
	flags.StringVar(&s.Token, "token", "", tokenUsage)
	fromEnvironment(flags, "listen", "token")
	d.access.register(cmd)
	flags.BoolVar(&d.allowChangedArgs, "allow-changed-args", false, allowChangedArgsUsage)
	registerHostFlags(flags, &s)

	return action(cmd, func(ctx context.Context, args []string) (err error) {
		if s.Lease == 0 {
			return errNoLease
		}
		dir := append(args, ".")[0]
		// A mistake in the flags ends it. One in the project's file can be mended while it runs.
		if _, err := d.access.options(""); err != nil {
			return err
		}
		if d.project, err = openProject(dir); err != nil {
			return err
		}
		defer d.project.close()
		if err := d.startWatching(ctx); err != nil {
			return err
		}
		s.Logger = slog.New(&progressLog{out: os.Stderr})
		return d.serve(ctx, *listen, s)
	})
}

func (d *devLoop) serve(ctx context.Context, address string, s hosting.Settings) error {
	if served, err := hosting.IsServed(s.Data); served {
		return fmt.Errorf("a server is using the data folder %s, and dev would replace its deployment: give another --data", shellWord(s.Data))
	} else if err != nil {
		return err
	}
	listener, err := hosting.Listen(ctx, address, &s)
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	// A run that is started after `secret set` must not get the old value.
	s.OnSecretWrite = func() { d.followSecrets(ctx) }
	return hosting.WithClient(ctx, s, func(h *hosting.Host, c *client.Client) (err error) {
		if err := h.MarkServed(); err != nil {
			return err
		}
		d.host, d.client = h, c
		if d.port, err = h.OpenWorkerPort(); err != nil {
			return err
		}
		stopHost := h.Start(stop)
		built, served := make(chan struct{}), make(chan error, 1)
		go func() {
			// Requests wait for the first build, so that one which comes early finds the workflows.
			<-built
			if ctx.Err() == nil {
				note("The server and its page are at %s", pageURL(listener))
			}
			served <- h.Serve(ctx, listener)
			stop()
		}()
		d.run(ctx, built)
		stopHost()
		return errors.Join(<-served, h.Err(), d.port.Close())
	})
}

func pageURL(listener net.Listener) string {
	addr := listener.Addr().(*net.TCPAddr)
	if addr.IP.IsUnspecified() {
		return "http://localhost:" + strconv.Itoa(addr.Port)
	}
	return "http://" + addr.String()
}
