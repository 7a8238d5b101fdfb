package workflowtest

import "time"

// Option adjusts an [Env].
type Option struct{ apply func(*config) }

type config struct {
	modules   []string
	allowHTTP []string
	settings  map[string]string
	secrets   map[string][]byte
	start     time.Time
	maxSteps  int
}

func newConfig(module string, opts []Option) *config {
	c := &config{
		modules: []string{module}, settings: map[string]string{}, secrets: map[string][]byte{},
		start: time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC), maxSteps: 10_000,
	}
	for _, o := range opts {
		if o.apply != nil {
			o.apply(c)
		}
	}
	return c
}

// Module deploys one more module. Of two that have a workflow type, the later one runs it.
func Module(module string) Option {
	return Option{func(c *config) { c.modules = append(c.modules, module) }}
}

// AllowHTTP lets activities in the sandbox call the hosts, each as for --allow-http.
func AllowHTTP(hosts ...string) Option {
	return Option{func(c *config) { c.allowHTTP = append(c.allowHTTP, hosts...) }}
}

// Setting gives activities a value for activity.Env.
func Setting(name, value string) Option {
	return Option{func(c *config) { c.settings[name] = value }}
}

// Secret gives activities a value for activity.Secret.
func Secret(name, value string) Option {
	return Option{func(c *config) { c.secrets[name] = []byte(value) }}
}

// StartTime sets the clock, which otherwise starts at midnight UTC on 1 January 2030.
func StartTime(t time.Time) Option { return Option{func(c *config) { c.start = t }} }

// MaxSteps bounds the attempts, timers, deliveries and inputs that one Result or
// Update may take, or Advance at one moment, before the test fails as endless. The
// default is 10,000.
func MaxSteps(n int) Option { return Option{func(c *config) { c.maxSteps = n }} }
