package main

import (
	"context"
	"errors"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/hosting"
	"github.com/reprise-engine/reprise/cmd/reprise/internal/storecopy"
	"github.com/reprise-engine/reprise/host"
	"github.com/reprise-engine/reprise/plugins/rpc"
	"github.com/reprise-engine/reprise/schema"
)

// withStore opens a store that must exist, and calls use with it and the keys in the key file. It makes no key.
func withStore(ctx context.Context, s *hosting.Settings, mode schema.Mode, use func(host.Config) error) (err error) {
	if err := resolveURLs(s.Logger, &s.Store); err != nil {
		return err
	}
	plugin, err := s.Plugins.Store(s.StoreURL(), s.Logger)
	if err != nil {
		return err
	}
	if err := checkExists(s.StoreURL()); err != nil {
		return err
	}
	c := host.Config{Limits: s.Limits, Logger: s.Logger}
	if err := s.GiveSecretKeys(&c); err != nil {
		return err
	}
	c.NewSecretKey = nil
	if c.Store, err = rpc.LaunchStore(ctx, hosting.InMode(plugin, mode)); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.Store.Close()) }()
	if err := storecopy.RefuseUnfinished(ctx, c.Store); err != nil {
		return err
	}
	return s.ExplainKey(use(c))
}
