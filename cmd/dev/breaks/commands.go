package main

import (
	"cmp"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
)

var (
	// A flag's line is its short form, its name, its kind of value, and after a gap its help.
	flagLine   = regexp.MustCompile(`^ {2,}(?:(-\w), )?(--[\w-]+)(?: (\S+))?  `)
	variable   = regexp.MustCompile(`\$REPRISE_\w+`)
	goFlagKind = regexp.MustCompile(`^[a-z]`)
)

// commandFacts reads the commands, flags and environment variables from a binary's help.
func commandFacts(r release) (facts, error) {
	f := facts{}
	return f, f.addCommand(r.binary, nil)
}

func (f facts) addCommand(binary string, words []string) error {
	command := strings.Join(append([]string{"reprise"}, words...), " ")
	help, err := exec.Command(binary, append(slices.Clone(words), "--help")...).Output()
	if err != nil {
		return fmt.Errorf("%s --help: %w", command, err)
	}
	section := ""
	for line := range strings.Lines(string(help)) {
		flag := flagLine.FindStringSubmatch(line)
		switch {
		case !strings.HasPrefix(line, "  "):
			section = strings.TrimSpace(line)
		case section == "Available Commands:":
			name := strings.Fields(line)[0]
			f[command+" "+name] = ""
			if err := f.addCommand(binary, append(slices.Clone(words), name)); err != nil {
				return err
			}
		case strings.HasSuffix(section, "Flags:") && flag != nil:
			f.addFlag(command, flag[1], flag[2], flag[3], variable.FindString(line))
		}
	}
	return nil
}

func (f facts) addFlag(command, short, name, kind, variable string) {
	if kind == "string" || (kind != "" && !goFlagKind.MatchString(kind)) {
		kind = "text" // A placeholder such as FILE is only prose.
	}
	f[command+" "+name] = cmp.Or(kind, "switch")
	for _, alias := range []string{short, variable} {
		if alias != "" {
			f[command+" "+alias] = name
		}
	}
}
