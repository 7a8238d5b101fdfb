package main

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/projectfile"
	"github.com/reprise-engine/reprise/sdk/client"
)

func deployCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "deploy MODULE",
		Short: "Make new runs of a module's workflow types use it",
		Long: "Make new runs of a module's workflow types use it. Open runs stay on theirs: see `reprise upgrade`.\n\n" +
			"MODULE is a .wasm file, or a folder that is built first. --allow-http, --env and --secret add to\n" +
			"the settings in its reprise.yaml. Given none in either way, it keeps those of the last deploy.\n" +
			"To take any away, give --drop-settings and those that stay.",
	}
	var access deployFlags
	access.register(cmd)
	return new(remote).clientAction(cmd, func(ctx context.Context, c *client.Client, args []string) error {
		options, err := access.options(args[0])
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
		noteSettings(deployment)
		return printJSON(deployment)
	})
}

func noteSettings(d client.Deployment) {
	if len(d.Kept) > 0 {
		note("Kept --%s from the last deploy. To take them away, give --drop-settings.", strings.Join(d.Kept, ", --"))
	}
	if len(d.Dropped) > 0 {
		note("New runs no longer have --%s.", strings.Join(d.Dropped, ", --"))
	}
}

// deployFlags say what a module's activities may reach.
type deployFlags struct {
	allowHTTP, env, secrets []string
	drop                    bool
}

func (f *deployFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.allowHTTP, "allow-http", nil, "let activities call `HOST[:PORT]`, or with *.DOMAIN or * any public one; repeatable")
	cmd.Flags().StringArrayVar(&f.env, "env", nil, "give activities the setting `K=V`; repeatable")
	cmd.Flags().StringArrayVar(&f.secrets, "secret", nil, "let activities read the secret `NAME`; repeatable")
	cmd.Flags().BoolVar(&f.drop, "drop-settings", false, "take away the settings that are not given now")
}

// options adds the flags to the project file of MODULE, which it reads anew at each call.
func (f *deployFlags) options(module string) (client.DeployOptions, error) {
	o := client.DeployOptions{Env: map[string]string{}, DropSettings: f.drop}
	if slices.ContainsFunc(f.secrets, func(name string) bool { return strings.Contains(name, "=") }) {
		return o, usagef("--secret takes only a name: give the value to `reprise secret set NAME`")
	}
	for _, setting := range f.env {
		name, value, ok := strings.Cut(setting, "=")
		if !ok || name == "" {
			return o, usagef("--env %q is not of the form K=V", setting)
		}
		if first, repeated := o.Env[name]; repeated && first != value {
			return o, usagef("--env gives %s more than once, with different values", name)
		}
		o.Env[name] = value
	}
	file, err := readProjectFile(module)
	o.AllowHTTP, o.Secrets = union(file.AllowHTTP, f.allowHTTP), union(file.Secrets, f.secrets)
	for name, value := range file.Env {
		if _, given := o.Env[name]; !given {
			o.Env[name] = value
		}
	}
	return o, err
}

// readProjectFile looks in the folder that MODULE is, or is in.
func readProjectFile(module string) (projectfile.File, error) {
	info, err := os.Stat(module)
	switch {
	case err == nil && info.IsDir():
		return projectfile.Read(module)
	case err != nil || !info.Mode().IsRegular():
		// It is a hash, a pipe, or a mistake that loadModule reports.
		return projectfile.File{}, nil
	}
	file, err := projectfile.Read(filepath.Dir(module))
	if file.Path != "" {
		// The file may have been written for another module.
		note("Taking settings from %s", file.Path)
	}
	return file, err
}

func union(a, b []string) []string {
	var all []string
	for _, name := range slices.Concat(a, b) {
		if !slices.Contains(all, name) {
			all = append(all, name)
		}
	}
	return all
}
