//go:build unix

package main

import "testing"

func TestCommandLine(t *testing.T) {
	// The help is as cobra prints it.
	const script = `#!/bin/sh
case "$1" in
--help) cat <<'END' ;;
Usage:
  reprise [command]

Available Commands:
  build       Compile a project
  version     Print the version
END
build) cat <<'END' ;;
Usage:
  reprise build DIR [flags]

Flags:
  -o, --output FILE   the FILE to write
      --jobs int      how many at once [$REPRISE_JOBS] (default 2)
      --quiet         say less
END
esac
`
	tryEdits(t, commandFacts, "reprise", script, map[string]edit{
		"new command":        {"Commands:\n", "Commands:\n  more        Do more\n", ""},
		"new flag":           {"Flags:\n", "Flags:\n      --more          do more\n", ""},
		"new short form":     {"      --quiet", "  -q, --quiet", ""},
		"other words":        {"FILE", "PATH", ""},
		"removed command":    {"  version     Print the version\n", "", "reprise version: removed"},
		"renamed flag":       {"--quiet", "--silent", "reprise build --quiet: removed"},
		"removed short form": {"-o, ", "    ", "reprise build -o: removed"},
		"renamed variable":   {"_JOBS", "_WORKERS", "reprise build $REPRISE_JOBS: removed"},
		"retyped flag":       {"jobs int", "jobs duration", "from int to duration"},
		"needs a value":      {"--quiet ", "--quiet string ", "from switch to text"},
	})
}
