package httpapi

import (
	"net/http"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/catalog"
	"github.com/reprise-engine/reprise/host/internal/problem"
)

func deploy(c *call) (reply, error) {
	settings := catalog.Settings{AllowHTTP: c.query["allow_http"], Secrets: c.query["secret"], Env: map[string]string{}}
	for _, pair := range c.query["env"] {
		key, value, found := strings.Cut(pair, "=")
		if !found {
			return reply{}, problem.Field("env", "has %q: give NAME=VALUE", pair)
		}
		settings.Env[key] = value
	}
	wasm, err := c.readBody("the module", &c.engine.Limits.ModuleBytes)
	if err != nil {
		return reply{}, err
	}
	var m catalog.StoredModule
	var dropped []string
	switch deploys := c.query.Get("deploy"); deploys {
	case "", "true":
		m, dropped, err = c.engine.Catalog.Deploy(c.Context(), c.Namespace, wasm, settings, c.now())
	case "false":
		m, err = c.engine.Catalog.Store(c.Context(), c.Namespace, wasm, c.now())
	default:
		err = problem.Field("deploy", "is %.100q: it must be true or false", deploys)
	}
	return reply{http.StatusCreated, object{"module": m.Hash, "workflows": m.Workflows, "activities": orEmpty(m.Activities), "dropped": orEmpty(dropped)}}, err
}

func setSecret(c *call) (reply, error) {
	value, err := c.readBody("the secret", &c.engine.Limits.PayloadBytes)
	if err == nil {
		err = c.engine.Catalog.SetSecret(c.Context(), c.Namespace, c.name, value)
	}
	return reply{http.StatusOK, object{"name": c.name}}, err
}

func listSecrets(c *call) (reply, error) {
	names, err := c.engine.Catalog.SecretNames(c.Context(), c.Namespace)
	return reply{http.StatusOK, object{"secrets": names}}, err
}

func deleteSecret(c *call) (reply, error) {
	return reply{http.StatusOK, object{"name": c.name}}, c.engine.Catalog.DeleteSecret(c.Context(), c.Namespace, c.name)
}
