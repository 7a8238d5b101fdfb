package main

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/sdk/client"
)

func deployCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "deploy MODULE",
		Short: "Make new runs of a module's workflow types use it",
		Long: "Make new runs of a module's workflow types use it. Open runs stay on theirs: see `reprise upgrade`.\n\n" +
			"MODULE is a .wasm file, or a folder that is built first. Its activities get only the --allow-http,\n" +
			"--env and --secret that are given now, and none from an earlier deploy.",
	}
	var access deployFlags
	access.register(cmd)
	return new(remote).clientAction(cmd, func(ctx context.Context, c *client.Client, args []string) error {
		options, err := access.options()
		if err != nil {
			return err
		}
		wasm, err := loadModule(ctx, args[0])
		if err != nil {
			return err
		}
		note("Deploying %s (the server first compiles a module that is new to it)", args[0])
		deployment, err := c.Deploy(ctx, wasm, options)
		if err != nil {
			return err
		}
		if len(deployment.Dropped) > 0 {
			note("New runs no longer have --%s: a deploy keeps none from an earlier one.", strings.Join(deployment.Dropped, ", --"))
		}
		return printJSON(deployment)
	})
}

// deployFlags say what a module's activities may reach.
type deployFlags struct{ allowHTTP, env, secrets []string }

func (f *deployFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.allowHTTP, "allow-http", nil, "let activities call `HOST[:PORT]`; repeatable")
	cmd.Flags().StringArrayVar(&f.env, "env", nil, "give activities the setting `K=V`; repeatable")
	cmd.Flags().StringArrayVar(&f.secrets, "secret", nil, "let activities read the secret `NAME`; repeatable")
}

func (f *deployFlags) given() bool { return len(f.allowHTTP)+len(f.env)+len(f.secrets) > 0 }

func (f *deployFlags) options() (client.DeployOptions, error) {
	o := client.DeployOptions{AllowHTTP: f.allowHTTP, Secrets: f.secrets, Env: map[string]string{}}
	if slices.ContainsFunc(f.secrets, func(name string) bool { return strings.Contains(name, "=") }) {
		return o, usagef("--secret takes only a name: give the value to `reprise secret set NAME`")
	}
	for _, setting := range f.env {
		name, value, ok := strings.Cut(setting, "=")
		if !ok || name == "" {
			return o, usagef("--env %q is not of the form K=V", setting)
		}
		o.Env[name] = value
	}
	return o, nil
}
