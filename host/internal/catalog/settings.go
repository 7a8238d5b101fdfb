package catalog

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/problem"
)

// Settings are what a deploy gives to a module's activities.
type Settings struct {
	AllowHTTP []string          `json:"allow_http,omitempty"`
	Env       map[string]string `json:"env,omitempty"`
	Secrets   []string          `json:"secrets,omitempty"`
}

// IsZero reports whether there are none.
func (s *Settings) IsZero() bool { return len(s.AllowHTTP)+len(s.Env)+len(s.Secrets) == 0 }

// without names the settings that others lack. It gives no value, since one may be private.
func (s *Settings) without(others *Settings) (names []string) {
	for _, allowed := range s.AllowHTTP {
		if !others.keeps(allowed) {
			names = append(names, "allow-http "+allowed)
		}
	}
	for name := range s.Env {
		if _, kept := others.Env[name]; !kept {
			names = append(names, "env "+name)
		}
	}
	for _, name := range s.Secrets {
		if !slices.Contains(others.Secrets, name) {
			names = append(names, "secret "+name)
		}
	}
	return sortedSet(names)
}

func sortedSet(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

func (s *Settings) equal(other *Settings) bool {
	return maps.Equal(s.Env, other.Env) && len(s.without(other))+len(other.without(s)) == 0
}

func refuseDropping(what string, names []string) error {
	return problem.New(problem.SettingsDropped, "%s would take away --%s: "+
		"give those too, or allow it with --drop-settings (drop_settings)", what, strings.Join(names, ", --"))
}

// commonSettings returns those that the workflow types agree on.
func commonSettings(byType map[string]Settings) (Settings, error) {
	types := slices.Sorted(maps.Keys(byType))
	if len(types) == 0 {
		return Settings{}, nil
	}
	first := byType[types[0]]
	for _, workflowType := range types[1:] {
		if other := byType[workflowType]; !first.equal(&other) {
			return Settings{}, problem.New(problem.SettingsDiffer, "the workflow types %q and %q were deployed with "+
				"different settings: give the --allow-http, --env and --secret that the module is to have",
				types[0], workflowType)
		}
	}
	return first, nil
}

func (c *Catalog) checkSettings(ctx context.Context, namespace string, s Settings) error {
	for _, allowed := range s.AllowHTTP {
		if _, err := parseAllowedHost(allowed); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		if err := c.limits.CheckName("the name of a setting in env", name); err != nil {
			return err
		}
	}
	for _, name := range s.Secrets {
		if _, err := c.readSecret(ctx, namespace, name); err != nil {
			return err
		}
	}
	return nil
}
