package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/hosting"
	"github.com/reprise-engine/reprise/host"
	"github.com/reprise-engine/reprise/schema"
)

// mostFlaws bounds the list, and not the count.
const mostFlaws = 1000

func verifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Check that a store is consistent, and replay its runs",
		Long: "Check that a store is consistent, and replay its runs.\n\n" +
			"It needs no server, changes nothing, and may run while hosts do. It exits with 1 if it finds a flaw.",
	}
	var s hosting.Settings
	var options host.VerifyOptions
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&s.Data, "data", defaultData, "the data folder `DIR` that holds the store")
	registerStoreFlag(flags, &s)
	registerSecretKeyFlag(flags, &s)
	flags.StringVar(&options.Namespace, "namespace", "", "check only the namespace `NAME`")
	flags.BoolVar(&options.NoReplay, "no-replay", false, "check the rows, and run no code")
	asJSON := flags.Bool("json", false, "print the flaws in the result, and not as progress")
	for _, limit := range s.Limits.Settings() {
		if limit.Value == &s.Limits.GuestMemoryBytes || limit.Value == &s.Limits.FuelMillis || limit.Value == &s.Limits.ModuleBytes {
			flags.Int64Var(limit.Value, limit.Name, limit.Default, "as for serve, if the runs needed more than its default")
			fromEnvironment(flags, limit.Name)
		}
	}
	fromEnvironment(flags, "data")

	return action(cmd, func(ctx context.Context, _ []string) error {
		if _, err := s.Limits.Resolve(); err != nil {
			return usageError{err}
		}
		result := struct {
			host.Verified
			FlawCount int         `json:"flaw_count"`
			Flaws     []host.Flaw `json:"flaws,omitzero"`
		}{}
		if *asJSON {
			result.Flaws = []host.Flaw{}
		}
		var err error
		result.Verified, err = verifyStore(ctx, s, options, func(f host.Flaw) {
			if result.FlawCount++; !*asJSON {
				note("%s", describeFlaw(f))
			} else if result.FlawCount <= mostFlaws {
				result.Flaws = append(result.Flaws, f)
			}
		})
		if err := printIfDone(result, err); err != nil || result.FlawCount == 0 {
			return err
		}
		return fmt.Errorf("the store has %s", plural(result.FlawCount, "flaw"))
	})
}

func verifyStore(ctx context.Context, s hosting.Settings, options host.VerifyOptions, found func(host.Flaw)) (total host.Verified, err error) {
	s.Logger, options.Namespace = slog.New(&progressLog{out: os.Stderr}), strings.ToLower(options.Namespace)
	err = withStore(ctx, &s, schema.AsIs, func(c host.Config) (err error) {
		c.CacheDir = hosting.UserCompileCache()
		total, err = host.Verify(ctx, c, options, found)
		return err
	})
	return total, err
}

func describeFlaw(f host.Flaw) string {
	where := "namespace " + f.Namespace
	if f.WorkflowID != "" {
		where += fmt.Sprintf(", workflow %q", f.WorkflowID)
	}
	if f.RunID != "" {
		where += ", run " + f.RunID
	}
	return where + ": " + f.Message
}
