package scaffold

import (
	"fmt"
	"go/version"
	"regexp"
	"strings"
)

const (
	sdkModule    = "github.com/reprise-engine/reprise"
	sdkGoVersion = "1.26.0"
)

func sdkGoMod(goVersion string) []byte {
	return fmt.Appendf(nil, "module %s\n\ngo %s\n", sdkModule, goVersion)
}

var buildConstraint = regexp.MustCompile(`(?m)^//go:build (.*)$`)

// fitTo lets the files be part of a module whose go line is older than the SDK's. Raising that line
// would change the meaning of the user's own code. So each file asks for its version by itself.
func (f files) fitTo(goVersion string) {
	if _, has := f["go.mod"]; has {
		f["go.mod"] = sdkGoMod(goVersion)
	}
	tag := version.Lang("go" + sdkGoVersion)
	if version.Compare("go"+goVersion, tag) >= 0 {
		return
	}
	for name, content := range f {
		switch {
		case !strings.HasSuffix(name, ".go"):
		case buildConstraint.Match(content):
			f[name] = buildConstraint.ReplaceAll(content, []byte("//go:build "+tag+" && ($1)"))
		default:
			f[name] = fmt.Appendf(nil, "//go:build %s\n\n%s", tag, content)
		}
	}
}
