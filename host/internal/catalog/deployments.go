package catalog

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/sandbox"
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

// Deploy makes the module the one that new runs of its workflow types use.
func (c *Catalog) Deploy(ctx context.Context, namespace string, wasm []byte, settings Settings) (*Deployment, error) {
	if err := c.checkSettings(ctx, namespace, settings); err != nil {
		return nil, err
	}
	deployment, err := c.check(ctx, wasm)
	if err != nil {
		return nil, err
	}
	deployment.Settings = settings
	data, err := json.Marshal(deployment)
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256(data)
	deployment.ID = hex.EncodeToString(sum[:16])

	if err := c.storeModule(ctx, namespace, wasm, deployment.Manifest); err != nil {
		return nil, fmt.Errorf("store module %s: %w", deployment.Module, err)
	}
	key := store.RecordKey{Kind: kindDeployment, Key: deployment.ID}
	if _, err := c.storage.PutRecord(ctx, namespace, key, store.Absent, data); err != nil {
		return nil, fmt.Errorf("store deployment %s: %w", deployment.ID, err)
	}
	return deployment, c.route(ctx, namespace, deployment)
}

// check loads the module, so that one which cannot run is never stored.
func (c *Catalog) check(ctx context.Context, wasm []byte) (*Deployment, error) {
	module, err := c.runtime.Load(ctx, wasm)
	if refused, ok := errors.AsType[*sandbox.LoadError](err); ok {
		return nil, problem.New(problem.InvalidModule, "%s", refused.Error())
	} else if err != nil {
		return nil, err
	}
	deployment := &Deployment{Module: module.Hash(), Manifest: module.Manifest()}
	c.keep(module)
	if len(deployment.Workflows) == 0 {
		return nil, problem.New(problem.InvalidModule, "the module has no workflow: register one while it initialises (in Go, in init and not in main)")
	}
	for _, name := range slices.Concat(deployment.Workflows, deployment.Activities) {
		if err := c.limits.CheckName("a name in the module", name); err != nil {
			return nil, err
		}
	}
	return deployment, nil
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
