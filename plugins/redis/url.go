package redis

import (
	"cmp"
	"errors"
	"net/url"
	"strings"

	goredis "github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"

	"github.com/reprise-engine/reprise/plugins/internal/relay"
)

// parseURL quotes nothing in its errors: in a URL that is wrong, any part may be the password.
func parseURL(address string) (*goredis.Options, error) {
	u, err := url.Parse(address)
	// An unescaped / ? or # ends the password early, and its start would be taken for a port.
	if err != nil || strings.Contains(u.EscapedPath()+u.RawQuery, "@") || strings.Contains(address, "#") {
		return nil, errors.New("the Redis URL does not parse: write redis://USER:PASSWORD@HOST:PORT/DB, " +
			"with any @ / ? # % or space in the password percent-encoded")
	}
	if u.Scheme != "redis" && u.Scheme != "rediss" || u.Hostname() == "" {
		return nil, errors.New("the Redis URL must start with redis:// or rediss:// and name a host")
	}
	options, err := goredis.ParseURL(address)
	if err != nil {
		return nil, errors.New("the Redis URL has a path that is not a database number, or a parameter that is unknown or has a bad value")
	}
	options.ContextTimeoutEnabled = true
	options.DialTimeout = cmp.Or(options.DialTimeout, relay.Timeout)
	// One more try replaces a stale connection. Further ones only delay the news of an outage.
	options.MaxRetries = cmp.Or(options.MaxRetries, 1)
	options.DialerRetries = cmp.Or(options.DialerRetries, 1)
	// The plainest conversation, which proxies and Redis's relatives understand too.
	options.Protocol = cmp.Or(options.Protocol, 2)
	options.DisableIdentity = true
	options.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	return options, nil
}
