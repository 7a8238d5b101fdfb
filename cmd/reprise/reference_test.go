package main

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/reprise-engine/reprise/host"
)

var updateReference = flag.Bool("update", false, "write docs/commands.md from the commands' help")

const (
	referencePage   = "../../docs/commands.md"
	referenceUpdate = "go test ./cmd/reprise -run TestCommandReference -update"
)

func TestCommandReferenceIsUpToDate(t *testing.T) {
	want := commandReference()
	if *updateReference {
		if err := os.WriteFile(referencePage, []byte(want), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(referencePage)
	if err != nil {
		t.Fatal(err)
	}
	if string(got) != want {
		t.Errorf("docs/commands.md differs from the commands' help. Run: %s", referenceUpdate)
	}
}

// commandReference returns the text of docs/commands.md.
func commandReference() string {
	root := rootCommand()
	root.InitDefaultCompletionCmd()
	commands := documented(root)

	var page strings.Builder
	fmt.Fprintf(&page, "# Command reference\n\n<!-- Generated from the commands' help. Do not edit: run `%s`. -->\n\n", referenceUpdate)
	page.WriteString("This page has the same text as `reprise COMMAND --help`. [Using the command line](cli.md) explains what\n" +
		"the commands have in common: their output, exit statuses, input and limits.\n\n| command | what it does |\n|---|---|\n")
	for _, cmd := range commands {
		fmt.Fprintf(&page, "| [`%s`](#%s) | %s |\n", cmd.CommandPath(), anchor(cmd.CommandPath()), cmd.Short)
	}

	connection := flagRows(resultCommand(), func(f *pflag.Flag) bool {
		return slices.Contains([]string{"server", "token", "namespace"}, f.Name)
	})
	page.WriteString("\n## Connection flags\n\nThe commands that call a server take these flags.\n")
	writeFlags(&page, connection)

	for _, cmd := range commands {
		writeCommand(&page, cmd, connection)
	}
	return page.String()
}

// documented returns the commands below parent that get a section: all but the hidden ones and those that only hold others.
func documented(parent *cobra.Command) (commands []*cobra.Command) {
	for _, cmd := range parent.Commands() {
		switch {
		case cmd.Hidden:
		case cmd.Name() == "completion":
			// cobra's own text is four pages of installation steps, which --help shows.
			commands = append(commands, cmd)
			cmd.Use, cmd.Long = "completion bash|zsh|fish|powershell", "Print a script for completion, as in `source <(reprise completion bash)`."
		case cmd.HasSubCommands():
			commands = append(commands, documented(cmd)...)
		default:
			commands = append(commands, cmd)
		}
	}
	return commands
}

var pageName = regexp.MustCompile(`docs/([\w-]+\.md)(#[\w-]+)?`)

// writeCommand writes a section. The connection flags and the limits stand elsewhere, so it only points to them.
func writeCommand(page *strings.Builder, cmd *cobra.Command, connection []string) {
	about := cmd.Short + "."
	if cmd.Long != "" {
		about = pageName.ReplaceAllString(cmd.Long, "[$1]($1$2)")
	}
	fmt.Fprintf(page, "\n## %s\n\n```\n%s\n```\n\n%s\n", cmd.CommandPath(), cmd.UseLine(), about)

	allLimits := new(host.Limits).Settings()
	var limits []string
	rows := flagRows(cmd, func(f *pflag.Flag) bool {
		isLimit := slices.ContainsFunc(allLimits, func(limit host.LimitSetting) bool { return limit.Name == f.Name })
		if isLimit {
			limits = append(limits, "`--"+f.Name+"`")
		}
		return !isLimit
	})
	own := slices.DeleteFunc(slices.Clone(rows), func(row string) bool { return slices.Contains(connection, row) })
	if len(rows)-len(own) == len(connection) {
		page.WriteString("\nIt takes the [connection flags](#connection-flags).\n")
		rows = own
	}
	switch len(limits) {
	case 0:
	case len(allLimits):
		page.WriteString("\nIt takes a flag for each of the [limits](cli.md#limits).\n")
	default:
		fmt.Fprintf(page, "\nIt takes these [limits](cli.md#limits): %s.\n", strings.Join(limits, ", "))
	}
	writeFlags(page, rows)
}

var variableName = regexp.MustCompile(` \[\$(\w+)\]$`)

// flagRows returns a table's row for each visible flag of cmd that wanted accepts.
func flagRows(cmd *cobra.Command, wanted func(*pflag.Flag) bool) (rows []string) {
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if f.Hidden || !wanted(f) {
			return
		}
		value, usage := pflag.UnquoteUsage(f)
		name := strings.TrimSpace("--" + f.Name + " " + value)
		if f.Shorthand != "" {
			name = "-" + f.Shorthand + ", " + name
		}
		usage = variableName.ReplaceAllString(usage, " (or set `$1`)")
		usual := ""
		if !slices.Contains([]string{"", "0", "false", "[]"}, f.DefValue) {
			usual = "`" + f.DefValue + "`"
		}
		cells := []string{"`" + name + "`", usual, usage}
		for i, cell := range cells {
			cells[i] = strings.ReplaceAll(cell, "|", `\|`)
		}
		rows = append(rows, "| "+strings.Join(cells, " | ")+" |\n")
	})
	return rows
}

func writeFlags(page *strings.Builder, rows []string) {
	if len(rows) > 0 {
		page.WriteString("\n| flag | default | meaning |\n|---|---|---|\n" + strings.Join(rows, ""))
	}
}
