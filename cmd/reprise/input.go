package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/jsoninput"
	"github.com/reprise-engine/reprise/cmd/reprise/internal/terminal"
	"github.com/reprise-engine/reprise/sdk/client"
)

// inputFlags are the arguments of a workflow or a handler, or the payload of a message.
type inputFlags struct{ input, args optional }

func (f *inputFlags) register(cmd *cobra.Command) {
	cmd.Flags().Var(&f.input, "input", "the one argument: `JSON`, @FILE, or - for standard input")
	cmd.Flags().Var(&f.args, "args", "the whole list of arguments: a `JSON` array, @FILE or -")
}

// read returns the arguments, each a json.RawMessage. They are nil if neither flag is given.
func (f *inputFlags) read(ctx context.Context) (client.Args, error) {
	switch {
	case f.input.given && f.args.given:
		return nil, usagef("give --input or --args, not both")
	case f.input.given:
		value, err := readJSON(ctx, "--input", f.input.value)
		return client.Args{value}, err
	case !f.args.given:
		return nil, nil
	}
	list, err := readJSON(ctx, "--args", f.args.value)
	if err != nil {
		return nil, err
	}
	var items []json.RawMessage
	if list[0] != '[' || json.Unmarshal(list, &items) != nil {
		return nil, usagef("--args must be a JSON array: for one argument, use --input")
	}
	args := make(client.Args, len(items))
	for i, item := range items {
		args[i] = item
	}
	return args, nil
}

// readJSON reads the value of a flag that takes JSON, @FILE or -.
func readJSON(ctx context.Context, flag, value string) (_ json.RawMessage, err error) {
	data, hint := []byte(value), ""
	if path, isFile := strings.CutPrefix(value, "@"); isFile {
		flag += " " + value
		if data, err = os.ReadFile(path); err != nil {
			return nil, usagef("%s: %w", flag, err)
		}
	} else if value == "-" {
		flag += " -"
		if data, err = readStdin(ctx, "the JSON"); err != nil {
			return nil, err
		}
	} else if !strings.Contains(value, `"`) {
		hint = "\nA string needs double quotes, which a shell removes unless they are quoted: '\"text\"'. A file is @FILE."
	}
	parsed, err := jsoninput.Parse(data)
	if err != nil {
		return nil, usagef("%s is not JSON: %w%s", flag, err, hint)
	}
	return parsed, nil
}

// checkOneStdin refuses a second JSON flag that is -, since it would find standard input empty.
func checkOneStdin(flags *pflag.FlagSet) error {
	var readers []string
	flags.Visit(func(f *pflag.Flag) {
		if takes, _ := pflag.UnquoteUsage(f); takes == "JSON" && f.Value.String() == "-" {
			readers = append(readers, "--"+f.Name)
		}
	})
	if len(readers) > 1 {
		return fmt.Errorf("only one of %s can read standard input", strings.Join(readers, " and "))
	}
	return nil
}

// readStdin reads all of standard input, unless ctx ends first.
func readStdin(ctx context.Context, what string) ([]byte, error) {
	if terminal.Is(os.Stdin) {
		note("Reading %s from standard input. End it with Ctrl-D, or Ctrl-Z on Windows.", what)
	}
	var data []byte
	done := make(chan error, 1)
	go func() {
		var err error
		data, err = io.ReadAll(os.Stdin)
		done <- err
	}()
	select {
	case err := <-done:
		if err != nil {
			return nil, fmt.Errorf("read standard input: %w", err)
		}
		return data, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
