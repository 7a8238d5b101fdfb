package host

import "github.com/reprise-engine/reprise/host/internal/engine"

// SetClock lets tests skip time.
func (c *Config) SetClock(clock engine.Clock) { c.clock = clock }
