package host

import (
	"fmt"

	"github.com/reprise-engine/reprise/host/internal/limits"
)

// Limits are a host's bounds. A field that is zero takes its default.
// Each is a flag of reprise serve, which docs/cli.md describes.
type Limits limits.Limits

// LimitSetting is one limit's name as a flag, its description and its default, with a pointer to its field.
type LimitSetting = limits.Setting

// Settings lists the limits, with pointers into l.
func (l *Limits) Settings() []LimitSetting { return l.internal().Settings() }

// Resolve fills in the defaults and checks the rest.
func (l Limits) Resolve() (Limits, error) {
	const leastMemoryBytes = 32 << 20
	if l.MemoryBytes > 0 && l.MemoryBytes < leastMemoryBytes {
		return l, fmt.Errorf("--max-memory-bytes is %d: it is in bytes, and must be at least %d (32 MiB)", l.MemoryBytes, leastMemoryBytes)
	}
	resolved, err := l.internal().Resolve()
	return Limits(resolved), err
}

func (l *Limits) internal() *limits.Limits { return (*limits.Limits)(l) }
