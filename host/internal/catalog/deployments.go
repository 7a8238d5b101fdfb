package catalog

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/abi"
)

// Deployment is a module with its settings. It never changes: its ID is a hash of both.
type Deployment struct {
	ID     string `json:"-"`
	Module string `json:"module"`
	abi.Manifest
	Settings
}

type deploymentKey struct{ namespace, id string }

// maxDeploymentCacheBytes counts the records, each of which may have a large manifest and settings.
const maxDeploymentCacheBytes = 4 << 20

// errDamaged marks a deployment that cannot be read. It must not stop the deploy or the upgrade that replaces it.
var errDamaged = errors.New("missing or damaged")

// Deployed is what a deploy has done. Kept and Dropped name settings of earlier ones.
type Deployed struct {
	StoredModule
	Kept, Dropped []string
}

// Deploy makes the module the one that new runs of its workflow types use. Given no settings, it keeps
// those that the types have. With drop it keeps none, and without, it refuses to take any away.
func (c *Catalog) Deploy(
	ctx context.Context, namespace string, wasm []byte, given Settings, drop bool, now int64,
) (deployed Deployed, err error) {
	if err := c.checkSettings(ctx, namespace, given); err != nil {
		return deployed, err
	}
	module, err := c.Check(ctx, wasm)
	if err != nil {
		return deployed, err
	}
	module.StoredAt = now
	err = c.route(ctx, namespace, func(routes *Routes) (*Deployment, error) {
		earlier, err := c.settingsOf(ctx, namespace, routes, module.Workflows)
		if err != nil {
			return nil, err
		}
		settings := given
		deployed = Deployed{StoredModule: module}
		if given.IsZero() && !drop {
			if settings, err = commonSettings(earlier); err != nil {
				return nil, err
			}
			deployed.Kept = settings.without(&given)
		}
		for _, had := range earlier {
			deployed.Dropped = sortedSet(append(deployed.Dropped, had.without(&settings)...))
		}
		if len(deployed.Dropped) > 0 && !drop {
			return nil, refuseDropping("the deploy", deployed.Dropped)
		}
		if err := c.write(ctx, namespace, wasm, module); err != nil {
			return nil, fmt.Errorf("store module %s: %w", module.Hash, err)
		}
		return newDeployment(module, settings), nil
	})
	return deployed, err
}

// settingsOf returns the settings of those of the workflow types that are deployed.
func (c *Catalog) settingsOf(
	ctx context.Context, namespace string, routes *Routes, types []string,
) (map[string]Settings, error) {
	byType := map[string]Settings{}
	for _, workflowType := range types {
		route, deployed := routes.Types[workflowType]
		if !deployed {
			continue
		}
		if d, err := c.Deployment(ctx, namespace, route.Deployment); err == nil {
			byType[workflowType] = d.Settings
		} else if !errors.Is(err, errDamaged) {
			return nil, err
		}
	}
	return byType, nil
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
	key := store.RecordKey{Kind: rows.KindDeployment, Key: d.ID}
	record, err := c.store.Record(ctx, namespace, key)
	if rows.DamageIn(err) != nil || (err == nil && record.Version == store.Absent) {
		_, err = c.store.Write(ctx, namespace, rows.Put(key, record.Version, d.encode()))
	}
	if err != nil {
		return fmt.Errorf("store deployment %s: %w", d.ID, err)
	}
	return nil
}

// Successor returns the deployment, not yet saved, that a run gets from an upgrade to a module.
// Given no settings, it has those that the module is deployed with, or else keeps the run's.
// With drop it keeps none of the run's, and without, it refuses to take any away.
func (c *Catalog) Successor(
	ctx context.Context, namespace, workflowType, runsDeployment, hash string, given *Settings, drop bool,
) (*Deployment, error) {
	module, err := c.stored(ctx, namespace, hash)
	if err != nil {
		return nil, err
	}
	var own Settings
	if d, err := c.Deployment(ctx, namespace, runsDeployment); err == nil && !drop {
		own = d.Settings
	} else if err != nil && !errors.Is(err, errDamaged) {
		return nil, err
	}
	routes, err := c.ReadRoutes(ctx, namespace)
	if err != nil {
		return nil, err
	}
	next := newDeployment(module, own)
	if given != nil {
		next, err = newDeployment(module, *given), c.checkSettings(ctx, namespace, *given)
	} else if route := routes.Types[workflowType]; route.Module == hash {
		next, err = c.Deployment(ctx, namespace, route.Deployment)
	}
	if err != nil {
		return nil, err
	}
	if dropped := own.without(&next.Settings); len(dropped) > 0 {
		return nil, refuseDropping("the upgrade", dropped)
	}
	return next, nil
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
	record, err := c.store.Record(ctx, namespace, store.RecordKey{Kind: rows.KindDeployment, Key: id})
	if rows.DamageIn(err) != nil {
		return nil, fmt.Errorf("deployment %s is %w: %w", id, errDamaged, err)
	} else if err != nil {
		return nil, err
	}
	deployment = &Deployment{ID: id}
	if err := json.Unmarshal(record.Data, deployment); err != nil {
		return nil, fmt.Errorf("deployment %s is %w: %w", id, errDamaged, err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.deploymentBytes += len(record.Data)
	if c.deploymentBytes > maxDeploymentCacheBytes {
		clear(c.deployments)
		c.deploymentBytes = len(record.Data)
	}
	c.deployments[key] = deployment
	return deployment, nil
}

// NativeActivities names those of a deployment. A run on workers has no deployment, and so none.
func (c *Catalog) NativeActivities(ctx context.Context, namespace, id string) ([]string, error) {
	if id == "" {
		return nil, nil
	}
	d, err := c.Deployment(ctx, namespace, id)
	if errors.Is(err, errDamaged) {
		// The attempt reports that, and the upgrade which replaces the deployment moves it.
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return d.NativeActivities, nil
}
