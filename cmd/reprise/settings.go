package main

import (
	"github.com/spf13/pflag"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/hosting"
	"github.com/reprise-engine/reprise/host"
)

const defaultData = ".reprise"

// registerHostFlags adds the settings that run and serve share.
func registerHostFlags(flags *pflag.FlagSet, s *hosting.Settings) {
	flags.StringVar(&s.Data, "data", defaultData, "the folder `DIR` for the database, the compile cache and the secret key")
	flags.DurationVar(&s.Lease, "lease", host.DefaultLease, "how long a task stays with a host that has gone silent")
	fromEnvironment(flags, "data", "lease")
	registerSecretKeyFlag(flags, s)
	for _, limit := range s.Limits.Settings() {
		flags.Int64Var(limit.Value, limit.Name, limit.Default, limit.Usage)
		fromEnvironment(flags, limit.Name)
	}
}

func registerSecretKeyFlag(flags *pflag.FlagSet, s *hosting.Settings) {
	flags.StringVar(&s.SecretKeyFile, "secret-key-file", "", "the `FILE` with the key that encrypts secrets, if not the data folder's")
	fromEnvironment(flags, "secret-key-file")
}

func registerStoreFlag(flags *pflag.FlagSet, s *hosting.Settings) {
	flags.StringVar(&s.Store, "store", "", "the store's `URL`, if not SQLite in the data folder")
	fromEnvironment(flags, "store")
}
