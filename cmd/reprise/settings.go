package main

import (
	"github.com/spf13/pflag"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/hosting"
	"github.com/reprise-engine/reprise/host"
)

const defaultData = ".reprise"

// errNoLease refuses what a host would take for the default.
var errNoLease = usagef("--lease cannot be zero")

// registerHostFlags adds the settings that run and serve share.
func registerHostFlags(flags *pflag.FlagSet, s *hosting.Settings) {
	flags.StringVar(&s.Data, "data", defaultData, "the folder `DIR` for the database, the compile cache and the secret key")
	spanVar(flags, &s.Lease, "lease", host.DefaultLease, "how long a task stays with a host that has gone silent")
	fromEnvironment(flags, "data", "lease")
	registerSecretKeyFlag(flags, s)
	flags.BoolVar(&s.Encrypt, "encrypt", false, "seal all that users' values are stored in with the secret key; the store then stays encrypted")
	fromEnvironment(flags, "encrypt")
	for _, limit := range s.Limits.Settings() {
		flags.Int64Var(limit.Value, limit.Name, limit.Default, limit.Usage)
		fromEnvironment(flags, limit.Name)
	}
}

func registerSecretKeyFlag(flags *pflag.FlagSet, s *hosting.Settings) {
	flags.StringVar(&s.SecretKeyFile, "secret-key-file", "", "the `FILE` with the key that encrypts secrets and rows, if not the data folder's")
	fromEnvironment(flags, "secret-key-file")
}

func registerStoreFlag(flags *pflag.FlagSet, s *hosting.Settings) {
	flags.StringVar(&s.Store, "store", "", "the store's `URL`, or @FILE that holds it, if not SQLite in the data folder")
	fromEnvironment(flags, "store")
	registerPluginFlags(flags, &s.Plugins)
}

func registerUnsyncedFlag(flags *pflag.FlagSet, p *hosting.Plugins) {
	flags.BoolVar(&p.AllowUnsynced, "allow-unsynced", false, "accept a database that is set not to sync, and so can lose work in a crash")
	fromEnvironment(flags, "allow-unsynced")
}

func registerPluginFlags(flags *pflag.FlagSet, p *hosting.Plugins) {
	registerUnsyncedFlag(flags, p)
	flags.StringVar(&p.Dir, "plugin-dir", "", "the folder `DIR` with plugins named reprise-store-NAME and reprise-broker-NAME")
	flags.StringSliceVar(&p.Checksums, "plugin-sha256", nil, "the SHA-256 that a plugin must have, as `NAME=HEX`; repeatable")
	fromEnvironment(flags, "plugin-dir", "plugin-sha256")
}
