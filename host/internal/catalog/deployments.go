package catalog

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/abi"
)

// Settings are what a deploy gives to a module's activities.
type Settings struct {
	AllowHTTP []string          `json:"allow_http,omitempty"`
	Env       map[string]string `json:"env,omitempty"`
	Secrets   []string          `json:"secrets,omitempty"`
}

// Deployment is a module with its settings. It never changes: its ID is a hash of both.
type Deployment struct {
	ID     string `json:"-"`
	Module string `json:"module"`
	abi.Manifest
	Settings
}

type deploymentKey struct{ namespace, id string }

const maxCachedDeployments = 1024

// Deploy makes the module the one that new runs of its workflow types use. It
// names the settings that those had until now and no longer have.
func (c *Catalog) Deploy(ctx context.Context, namespace string, wasm []byte, settings Settings, now int64) (module StoredModule, dropped []string, err error) {
	if err := c.checkSettings(ctx, namespace, settings); err != nil {
		return module, nil, err
	}
	if module, err = c.Store(ctx, namespace, wasm, now); err != nil {
		return module, nil, err
	}
	deployment := newDeployment(module, settings)
	if err := c.SaveDeployment(ctx, namespace, deployment); err != nil {
		return module, nil, err
	}
	routes, err := c.readRoutes(ctx, namespace)
	if err != nil {
		return module, nil, err
	}
	for _, workflowType := range module.Workflows {
		if route, deployed := routes.Types[workflowType]; deployed {
			// One that cannot be read must not stop the deploy that replaces it.
			if earlier, err := c.Deployment(ctx, namespace, route.Deployment); err == nil {
				dropped = append(dropped, earlier.names()...)
			}
		}
	}
	kept := settings.names()
	dropped = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(dropped))), func(name string) bool { return slices.Contains(kept, name) })
	return module, dropped, c.route(ctx, namespace, deployment)
}

// names has no value in it, since one may be private.
func (s *Settings) names() (names []string) {
	for kind, list := range map[string][]string{"allow-http": s.AllowHTTP, "env": slices.Collect(maps.Keys(s.Env)), "secret": s.Secrets} {
		for _, name := range list {
			names = append(names, kind+" "+name)
		}
	}
	return names
}

func newDeployment(module StoredModule, settings Settings) *Deployment {
	d := &Deployment{Module: module.Hash, Manifest: module.Manifest, Settings: settings}
	sum := sha256.Sum256(d.encode())
	d.ID = hex.EncodeToString(sum[:16])
	return d
}

func (d *Deployment) encode() []byte {
	data, _ := json.Marshal(d) // It holds only text.
	return data
}

// SaveDeployment stores a deployment, unless the store has it.
func (c *Catalog) SaveDeployment(ctx context.Context, namespace string, d *Deployment) error {
	if err := c.keepStored(ctx, namespace, d.Module); err != nil {
		return err
	}
	key := store.RecordKey{Kind: kindDeployment, Key: d.ID}
	record, err := c.storage.Record(ctx, namespace, key)
	if err == nil && record.Version == store.Absent {
		_, err = c.storage.PutRecord(ctx, namespace, key, store.Absent, d.encode())
	}
	if err != nil {
		return fmt.Errorf("store deployment %s: %w", d.ID, err)
	}
	return nil
}

// Successor returns the deployment, not yet saved, that a run gets from an upgrade to a
// module. Without settings, it has those that the module is deployed with, or else the run's.
func (c *Catalog) Successor(ctx context.Context, namespace, workflowType, runsDeployment, hash string, settings *Settings) (*Deployment, error) {
	module, err := c.stored(ctx, namespace, hash)
	if err != nil {
		return nil, err
	}
	if settings != nil {
		return newDeployment(module, *settings), c.checkSettings(ctx, namespace, *settings)
	}
	routes, err := c.ReadRoutes(ctx, namespace)
	if err != nil {
		return nil, err
	}
	if route := routes.Types[workflowType]; route.Module == hash {
		return c.Deployment(ctx, namespace, route.Deployment)
	}
	own, err := c.Deployment(ctx, namespace, runsDeployment)
	if err != nil {
		return nil, err
	}
	return newDeployment(module, own.Settings), nil
}

func (c *Catalog) checkSettings(ctx context.Context, namespace string, s Settings) error {
	for _, allowed := range s.AllowHTTP {
		if _, _, err := parseAllowedHost(allowed); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		if err := c.limits.CheckName("the name of a setting in env", name); err != nil {
			return err
		}
	}
	for _, name := range s.Secrets {
		if _, err := c.Secret(ctx, namespace, name); err != nil {
			return err
		}
	}
	return nil
}

// Deployment reads a deployment. The caller must not change it.
func (c *Catalog) Deployment(ctx context.Context, namespace, id string) (*Deployment, error) {
	key := deploymentKey{namespace, id}
	c.mu.Lock()
	deployment := c.deployments[key]
	c.mu.Unlock()
	if deployment != nil {
		return deployment, nil
	}
	record, err := c.storage.Record(ctx, namespace, store.RecordKey{Kind: kindDeployment, Key: id})
	if err != nil {
		return nil, err
	}
	deployment = &Deployment{ID: id}
	if err := json.Unmarshal(record.Data, deployment); err != nil {
		return nil, fmt.Errorf("deployment %s is missing or damaged: %w", id, err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.deployments) >= maxCachedDeployments {
		clear(c.deployments)
	}
	c.deployments[key] = deployment
	return deployment, nil
}
