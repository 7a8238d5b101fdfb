package httpapi

import (
	"net/http"
	"strconv"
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
		if first, repeated := settings.Env[key]; repeated && first != value {
			return reply{}, problem.Field("env", "has %q more than once, with different values", key)
		}
		settings.Env[key] = value
	}
	drop, _ := strconv.ParseBool(c.query.Get("drop_settings")) // It is absent, or has been checked.
	wasm, err := c.readBody("the module", &c.engine.Limits.ModuleBytes)
	if err != nil {
		return reply{}, err
	}
	var d catalog.Deployed
	switch deploys := c.query.Get("deploy"); {
	case deploys == "" || deploys == "true":
		d, err = c.engine.Catalog.Deploy(c.Context(), c.Namespace, wasm, settings, drop, c.now())
	case deploys != "false":
		err = problem.Field("deploy", "is %.100q: it must be true or false", deploys)
	case drop || !settings.IsZero():
		err = problem.Field("deploy", "is false, so the module is only stored: give its settings to the upgrade")
	default:
		d.StoredModule, err = c.engine.Catalog.Store(c.Context(), c.Namespace, wasm, c.now())
	}
	return reply{http.StatusCreated, object{
		"module": d.Hash, "workflows": d.Workflows, "activities": orEmpty(d.Activities),
		"kept": orEmpty(d.Kept), "dropped": orEmpty(d.Dropped),
	}}, err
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
