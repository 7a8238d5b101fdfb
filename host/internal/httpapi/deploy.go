package httpapi

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/catalog"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/sdk/api"
)

func deploy(c *call) (*api.Deployment, error) {
	settings := catalog.Settings{AllowHTTP: c.Query["allow_http"], Secrets: c.Query["secret"], Env: map[string]string{}}
	for _, pair := range c.Query["env"] {
		key, value, found := strings.Cut(pair, "=")
		if !found {
			return nil, problem.Field("env", "has %q: give NAME=VALUE", pair)
		}
		if first, repeated := settings.Env[key]; repeated && first != value {
			return nil, problem.Field("env", "has %q more than once, with different values", key)
		}
		settings.Env[key] = value
	}
	drop, _ := strconv.ParseBool(c.Query.Get("drop_settings")) // It is absent, or has been checked.
	wasm, err := c.ReadBody("the module", &c.Engine.Limits.ModuleBytes)
	if err != nil {
		return nil, err
	}
	var d catalog.Deployed
	switch deploys := c.Query.Get("deploy"); {
	case deploys == "" || deploys == "true":
		d, err = c.Engine.Catalog.Deploy(c.Context(), c.Namespace, wasm, settings, drop, c.Now())
	case deploys != "false":
		err = problem.Field("deploy", "is %.100q: it must be true or false", deploys)
	case drop || !settings.IsZero():
		err = problem.Field("deploy", "is false, so the module is only stored: give its settings to the upgrade")
	default:
		d.StoredModule, err = c.Engine.Catalog.Store(c.Context(), c.Namespace, wasm, c.Now())
	}
	c.Status = http.StatusCreated
	return &api.Deployment{
		Module: d.Hash, Workflows: d.Workflows, Activities: d.Activities, NativeActivities: d.NativeActivities,
		Kept: d.Kept, Dropped: d.Dropped,
	}, err
}

func setSecret(c *call) (*api.Changed, error) {
	value, err := c.ReadBody("the secret", &c.Engine.Limits.PayloadBytes)
	if err == nil {
		err = c.Engine.Catalog.SetSecret(c.Context(), c.Namespace, c.Name, value)
	}
	return &api.Changed{Name: c.Name}, err
}

func listSecrets(c *call) (*api.SecretList, error) {
	names, err := c.Engine.Catalog.SecretNames(c.Context(), c.Namespace)
	return &api.SecretList{Secrets: names}, err
}

func deleteSecret(c *call) (*api.Changed, error) {
	return &api.Changed{Name: c.Name}, c.Engine.Catalog.DeleteSecret(c.Context(), c.Namespace, c.Name)
}
