package host

import (
	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/httpapi"
	"github.com/reprise-engine/reprise/wasm/sandbox"
)

// SetClock lets tests skip time.
func (c *Config) SetClock(clock engine.Clock) { c.clock = clock }

// SetRuntime lets tests' hosts share compiled modules.
func (c *Config) SetRuntime(runtime *sandbox.Runtime) { c.runtime = runtime }

// Routes lists every route, as "METHOD /path".
var Routes = httpapi.Routes
