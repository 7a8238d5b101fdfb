// Package catalog keeps what users deploy: modules, the settings that they run
// with, and secrets.
package catalog

import (
	"sync"

	"github.com/reprise-engine/reprise/host/internal/budget"
	"github.com/reprise-engine/reprise/host/internal/limits"
	"github.com/reprise-engine/reprise/host/internal/recent"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/wasm/sandbox"
)

// Catalog reads and writes through to the store, and caches what cannot change.
type Catalog struct {
	// Budget pays for the loaded modules, and for all else of the hosts that use them.
	Budget *budget.Budget
	// namespaces caches those that exist, by name.
	namespaces recent.Cache[Namespace]
	// packed caches modules for exports, since compressing one costs more than the rest of a short run's.
	packed recent.Cache[[]byte]

	store   rows.Store
	runtime *sandbox.Runtime
	limits  *limits.Limits
	keyring *keyring

	mu          sync.Mutex // guards the rest
	modules     map[string]*loadedModule
	loads       map[string]*load
	deployments map[deploymentKey]*Deployment
	routes      map[string]*Routes
	// deploymentBytes is the size of the records behind deployments.
	deploymentBytes int
}

// New returns a catalog. Without a secretKey it cannot read or write secrets.
func New(s rows.Store, runtime *sandbox.Runtime, l *limits.Limits, secretKey []byte) *Catalog {
	return &Catalog{
		Budget: budget.New(l.MemoryBytes), store: s, runtime: runtime, limits: l, keyring: newKeyring(secretKey),
		modules:     map[string]*loadedModule{},
		loads:       map[string]*load{},
		deployments: map[deploymentKey]*Deployment{},
		routes:      map[string]*Routes{},
	}
}
