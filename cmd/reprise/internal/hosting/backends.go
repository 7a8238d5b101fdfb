package hosting

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/reprise-engine/reprise/plugins/broker"
	"github.com/reprise-engine/reprise/plugins/memory"
	"github.com/reprise-engine/reprise/plugins/rpc"
	"github.com/reprise-engine/reprise/plugins/sqlite"
	"github.com/reprise-engine/reprise/plugins/store"
)

// The built-in backends, by the scheme of their URLs. No name is in both tables.
var (
	stores = map[string]func(context.Context, string) (store.Store, error){
		"sqlite": sqlite.Open,
	}
	brokers = map[string]func(context.Context, string) (broker.Broker, error){
		"memory": memory.Open,
	}
)

// ServePlugin is what `reprise plugin serve NAME` does. It returns only if there is no such backend.
func ServePlugin(name string) error {
	if open, ok := stores[name]; ok {
		rpc.ServeStore(open)
	}
	if open, ok := brokers[name]; ok {
		rpc.ServeBroker(open)
	}
	return fmt.Errorf("there is no built-in plugin %q", name)
}

// Nothing but a scheme goes into a message, since a URL may hold a password.
var schemePattern = regexp.MustCompile(`^([a-zA-Z][a-zA-Z0-9+.-]*)(:|$)`)

// pluginFor returns how to start this program again as the backend for url.
func pluginFor[Open any](kind string, backends map[string]Open, url string, logger *slog.Logger) (rpc.Plugin, error) {
	var scheme string
	if match := schemePattern.FindStringSubmatch(url); match != nil {
		scheme = match[1]
	}
	if _, ok := backends[scheme]; !ok {
		return rpc.Plugin{}, &SettingError{fmt.Sprintf("there is no %s for the scheme %q; the schemes of --%[1]s are: %[3]s",
			kind, scheme, strings.Join(slices.Sorted(maps.Keys(backends)), ", "))}
	}
	self, err := os.Executable()
	if err != nil {
		return rpc.Plugin{}, fmt.Errorf("find this program, to start it as a plugin: %w", err)
	}
	return rpc.Plugin{Path: self, Args: []string{"plugin", "serve", scheme}, URL: url, Logger: logger}, nil
}
