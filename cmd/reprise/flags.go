package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/reprise-engine/reprise/host/duration"
)

// argsFromUse checks the number of arguments against the command's Use line,
// such as "run MODULE [TYPE]". A flag there ends the arguments.
func argsFromUse(cmd *cobra.Command, args []string) error {
	use, _, _ := strings.Cut(cmd.Use, " -")
	return checkArgs(cmd, strings.Fields(use)[1:], args)
}

func checkArgs(cmd *cobra.Command, names, args []string) error {
	switch repeats := len(names) > 0 && strings.HasSuffix(names[len(names)-1], "..."); {
	case repeats && len(args) > 0:
	case repeats:
		return fmt.Errorf("%s is missing; the usage is: %s", strings.TrimSuffix(names[len(names)-1], "..."), cmd.UseLine())
	case len(args) > len(names):
		err := fmt.Errorf("%q is one argument too many; the usage is: %s", args[len(names)], cmd.UseLine())
		if cmd.Flags().Lookup("input") != nil {
			err = fmt.Errorf("%w\nAn input goes after --input, as JSON", err)
		}
		return err
	case len(args) < len(names) && names[len(args)][0] != '[':
		return fmt.Errorf("%s is missing; the usage is: %s", names[len(args)], cmd.UseLine())
	}
	return nil
}

// checkNoRepeats refuses a second value for a flag that takes one, since it would replace the first.
// It goes over the arguments again, because pflag keeps no count, and would quote a token in its error.
func checkNoRepeats(flags *pflag.FlagSet, args []string) error {
	again := pflag.NewFlagSet("", pflag.ContinueOnError)
	again.AddFlagSet(flags)
	given := map[string]string{}
	var repeat error
	err := again.ParseAll(args, func(f *pflag.Flag, value string) error {
		first, seen := given[f.Name]
		_, repeatable := f.Value.(pflag.SliceValue)
		if seen && !repeatable && (f.Value.Type() != "bool" || value != first) {
			repeat = fmt.Errorf("--%s is given more than once, and takes one value", f.Name)
		}
		given[f.Name] = value
		return nil
	})
	return cmp.Or(repeat, err)
}

const environmentAnnotation = "environment"

// fromEnvironment lets the named flags also be set by variables: REPRISE_LOG_LEVEL for --log-level.
func fromEnvironment(flags *pflag.FlagSet, names ...string) {
	for _, name := range names {
		f := flags.Lookup(name)
		variable := "REPRISE_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
		f.Annotations = map[string][]string{environmentAnnotation: {variable}}
		f.Usage += " [$" + variable + "]"
	}
}

// readEnvironment fills in the flags that were not given. It comes after
// parsing, so that no token shows in the help as a default.
func readEnvironment(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(f *pflag.Flag) {
		for _, variable := range f.Annotations[environmentAnnotation] {
			if value := os.Getenv(variable); value != "" && !f.Changed && err == nil {
				if err = f.Value.Set(value); err != nil {
					err = fmt.Errorf("%s is not valid: %w", variable, err)
				}
			}
		}
	})
	return err
}

// optional is a string flag that tells an empty value from none, so that an
// unset variable in a script is refused and not taken for the default.
type optional struct {
	value string
	given bool
}

func (o *optional) String() string { return o.value }
func (o *optional) Type() string   { return "string" }

func (o *optional) Set(value string) error {
	o.value, o.given = value, true
	return nil
}

// ifGiven is nil unless the flag was.
func ifGiven[T any](flags *pflag.FlagSet, name string, value T) *T {
	if !flags.Changed(name) {
		return nil
	}
	return &value
}

// count is a flag that takes a whole number. pflag's own would show strconv's errors.
type count struct{ value, least int64 }

func (c *count) String() string { return strconv.FormatInt(c.value, 10) }
func (c *count) Type() string   { return "int" }

func (c *count) Set(text string) (err error) {
	if c.value, err = strconv.ParseInt(text, 10, 64); err != nil || c.value < c.least {
		return fmt.Errorf("it must be a whole number, %d or more", c.least)
	}
	return nil
}

// moment is a flag that takes a time, a day in UTC, or how long ago.
type moment time.Time

func (m *moment) String() string { return "" }
func (m *moment) Type() string   { return "time" }

func (m *moment) Set(text string) error {
	for _, layout := range []string{time.RFC3339Nano, time.DateOnly} {
		if at, err := time.Parse(layout, text); err == nil {
			*m = moment(at)
			return nil
		}
	}
	var ago span
	if ago.Set(text) != nil {
		return errors.New("it must be a time such as 2030-01-02T03:04:05Z, a day, or how long ago, such as 90m or 7d")
	}
	*m = moment(time.Now().Add(-time.Duration(ago)))
	return nil
}

// span is a flag that takes a length of time.
type span time.Duration

func (s *span) Type() string { return "duration" }

func (s *span) String() string {
	if *s == 0 {
		return "" // The help then shows no default.
	}
	return time.Duration(*s).String()
}

func (s *span) Set(text string) error {
	length, err := duration.Parse(text)
	*s = span(length)
	return err
}

// spanVar is DurationVar for a span.
func spanVar(flags *pflag.FlagSet, length *time.Duration, name string, usual time.Duration, usage string) {
	*length = usual
	flags.Var((*span)(length), name, usage)
}
