package hosting

import (
	"encoding/hex"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/reprise-engine/reprise/plugins/rpc"
)

// Plugins says where third-party plugins are, and which executables are pinned.
type Plugins struct {
	// Dir may be empty, which leaves the built-in backends.
	Dir string
	// Checksums are NAME=HEX, where NAME is a scheme or a plugin's file name.
	Checksums []string
	// AllowUnsynced lets a built-in store open a database that is set not to sync.
	AllowUnsynced bool
}

// The kinds of plugin, as they are spelled in file names and flags.
const (
	storeKind  = "store"
	brokerKind = "broker"
)

// Nothing but a scheme goes into a message, since a URL may hold a password.
var schemePattern = regexp.MustCompile(`^([a-zA-Z][a-zA-Z0-9+.-]*)(:|$)`)

func schemeOf(url string) string {
	if match := schemePattern.FindStringSubmatch(url); match != nil {
		return match[1]
	}
	return ""
}

func fileName(kind, scheme string) string { return "reprise-" + kind + "-" + scheme }

// Store returns how to start the store for url.
func (p Plugins) Store(url string, logger *slog.Logger) (rpc.Plugin, error) {
	return p.find(storeKind, brokerKind, url, logger)
}

func (p Plugins) broker(url string, logger *slog.Logger) (rpc.Plugin, error) {
	return p.find(brokerKind, storeKind, url, logger)
}

func (p Plugins) find(kind, otherKind, url string, logger *slog.Logger) (rpc.Plugin, error) {
	installed, err := p.installed()
	if err != nil {
		return rpc.Plugin{}, err
	}
	scheme := schemeOf(url)
	plugin := rpc.Plugin{URL: url, Logger: logger, Path: installed[kind][scheme]}
	switch {
	case slices.Contains(builtIn(kind), scheme):
		plugin.Args = []string{"plugin", "serve", scheme}
		if p.AllowUnsynced {
			plugin.Args = append(plugin.Args, "--allow-unsynced")
		}
		if plugin.Path, err = os.Executable(); err != nil {
			return rpc.Plugin{}, fmt.Errorf("find this program, to start it as a plugin: %w", err)
		}
	case plugin.Path != "":
	case slices.Contains(builtIn(otherKind), scheme) || installed[otherKind][scheme] != "":
		return rpc.Plugin{}, &SettingError{fmt.Sprintf("%q is a %s, not a %s: give it to --%[2]s", scheme, otherKind, kind)}
	default:
		return rpc.Plugin{}, p.unknownScheme(kind, scheme, installed[kind])
	}
	plugin.SHA256, err = p.checksum(kind, scheme, installed)
	return plugin, err
}

// installed returns the paths of the executables in the folder, by kind and scheme.
func (p Plugins) installed() (map[string]map[string]string, error) {
	found := map[string]map[string]string{storeKind: {}, brokerKind: {}}
	if p.Dir == "" {
		return found, nil
	}
	// A path with no folder in it would be looked for in PATH.
	dir, err := filepath.Abs(p.Dir)
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("read the plugin folder (--plugin-dir): %w", err)
	}
	for _, entry := range entries {
		name, executable := entry.Name(), true
		if runtime.GOOS == "windows" {
			name, executable = strings.CutSuffix(name, ".exe")
		}
		for kind, paths := range found {
			if scheme, ok := strings.CutPrefix(name, fileName(kind, "")); ok && executable && scheme != "" && !entry.IsDir() {
				paths[scheme] = filepath.Join(dir, entry.Name())
			}
		}
	}
	return found, nil
}

func (p Plugins) unknownScheme(kind, scheme string, installed map[string]string) error {
	problem, file := fmt.Sprintf("there is no %s for the scheme %q", kind, scheme), fileName(kind, scheme)
	if scheme == "" {
		problem, file = fmt.Sprintf("the %s's URL does not begin with a scheme", kind), fileName(kind, "SCHEME")
	}
	if scheme == "jdbc" {
		return &SettingError{"the " + kind + "'s URL is for JDBC: leave out jdbc:"}
	}
	elsewhere := "no --plugin-dir was given in which to look for " + file
	if p.Dir != "" {
		elsewhere = fmt.Sprintf("the folder %s has no %s", p.Dir, file)
	}
	if len(installed) > 0 {
		elsewhere += ", only plugins for " + strings.Join(slices.Sorted(maps.Keys(installed)), ", ")
	}
	if kind == storeKind && (scheme == "" || strings.Contains(scheme, ".")) {
		elsewhere += ". A SQLite file's URL is sqlite:PATH"
	}
	return &SettingError{fmt.Sprintf("%s: the built-in ones are %s, and %s", problem, strings.Join(builtIn(kind), ", "), elsewhere)}
}

// checksum returns the one for a plugin, or "". It refuses any that names no
// plugin, since a slip in the name would leave one unchecked.
func (p Plugins) checksum(kind, scheme string, installed map[string]map[string]string) (found string, _ error) {
	var names []string
	for kind, paths := range installed {
		for _, scheme := range slices.AppendSeq(builtIn(kind), maps.Keys(paths)) {
			names = append(names, scheme, fileName(kind, scheme))
		}
	}
	for _, setting := range p.Checksums {
		name, sum, _ := strings.Cut(setting, "=")
		switch hash, err := hex.DecodeString(sum); {
		case err != nil || len(hash) != 32:
			return "", &SettingError{fmt.Sprintf("--plugin-sha256 is %q: it must be NAME=HEX, with 64 hexadecimal digits", setting)}
		case !slices.Contains(names, name):
			return "", &SettingError{fmt.Sprintf("--plugin-sha256 names %q, which is neither built in nor in --plugin-dir", name)}
		case name != scheme && name != fileName(kind, scheme):
		case found != "" && !strings.EqualFold(found, sum):
			return "", &SettingError{fmt.Sprintf("--plugin-sha256 gives two checksums for %s", fileName(kind, scheme))}
		default:
			found = sum
		}
	}
	return found, nil
}
