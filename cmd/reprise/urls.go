package main

import (
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"

	"github.com/reprise-engine/reprise/plugins/rpc"
	"github.com/reprise-engine/reprise/wasm/textfile"
)

// resolveURLs replaces each @FILE with the URL in the file. It warns, once, if
// a password was among the program's arguments.
func resolveURLs(logger *slog.Logger, urls ...*string) error {
	exposed := false
	for _, url := range urls {
		path, inFile := strings.CutPrefix(*url, "@")
		if !inFile {
			given := func(arg string) bool { return strings.HasSuffix(arg, *url) } // perhaps after --flag=
			exposed = exposed || rpc.HasPassword(*url) && slices.ContainsFunc(os.Args, given)
			continue
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return fmt.Errorf("read a URL: %w", err)
		}
		if text, err = textfile.Decode(text); err != nil {
			return usagef("%s must hold one line, with a URL: %v", path, err)
		}
		*url = strings.TrimSpace(string(text))
		// An empty URL would mean the default store.
		if *url == "" || strings.ContainsAny(*url, "\n\x00") {
			return usagef("%s must hold one line, with a URL", path)
		}
	}
	if exposed {
		logger.Warn("a password was given as an argument, where other users of this machine can see it: put the URL in a file and give @FILE")
	}
	return nil
}
