// Command dist makes the archives of a release, and their checksums. Run it at the
// root of the checkout. See docs/contributing.md.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strings"
)

const everyPlatform = "linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64"

func main() {
	out := flag.String("o", "dist", "the folder for the archives")
	version := flag.String("version", "", "the release's version; by default, what git describe says")
	platforms := flag.String("platforms", "", "GOOS/GOARCH pairs, with spaces between them; by default "+everyPlatform)
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	r, err := newRelease(ctx, ".", *version)
	if err == nil {
		err = r.write(ctx, *out, strings.Fields(cmp.Or(*platforms, everyPlatform)))
	}
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}
