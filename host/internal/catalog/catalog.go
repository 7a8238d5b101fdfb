// Package catalog keeps what users deploy: modules, the settings that they run
// with, and secrets.
package catalog

import (
	"sync"

	"golang.org/x/sync/singleflight"

	"github.com/reprise-engine/reprise/host/internal/limits"
	"github.com/reprise-engine/reprise/host/internal/recent"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/wasm/sandbox"
)

// Catalog reads and writes through to the store, and caches what cannot change.
type Catalog struct {
	// namespaces caches those that exist, by name.
	namespaces recent.Cache[Namespace]

	store   rows.Store
	runtime *sandbox.Runtime
	limits  *limits.Limits
	keyring *keyring

	loading singleflight.Group

	mu          sync.Mutex // guards the rest
	modules     map[string]*loadedModule
	uses        int64
	deployments map[deploymentKey]*Deployment
	routes      map[string]*Routes
}

// New returns a catalog. Without a secretKey it cannot read or write secrets.
func New(s rows.Store, runtime *sandbox.Runtime, l *limits.Limits, secretKey []byte) *Catalog {
	return &Catalog{
		store: s, runtime: runtime, limits: l, keyring: newKeyring(secretKey),
		modules:     map[string]*loadedModule{},
		deployments: map[deploymentKey]*Deployment{},
		routes:      map[string]*Routes{},
	}
}
