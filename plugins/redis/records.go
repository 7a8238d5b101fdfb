package redis

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strconv"
	"strings"

	goredis "github.com/redis/go-redis/v9"

	"github.com/reprise-engine/reprise/plugins/broker"
	"github.com/reprise-engine/reprise/plugins/internal/recordrule"
)

// Records expire by the caller's clock, so Redis's own expiry is of no use. The braces keep
// both keys on one shard behind a proxy.
const (
	// recordsKey is a hash from a record's key to "VERSION EXPIRY DATA".
	recordsKey = "reprise:{records}"
	// expiriesKey is a sorted set of the same keys, scored by expiry.
	expiriesKey = "reprise:{records}:expiries"
)

//go:embed remember.lua
var rememberSource string

var rememberHash = goredis.NewScript(rememberSource).Hash()

func (l *link) Remember(ctx context.Context, r broker.Record, expect, now int64) (broker.Record, bool, error) {
	value := fmt.Appendf(nil, "%d %d %s", r.Version, r.ExpiresAt, r.Data)
	run := func(command, script string) (any, error) {
		cmd := goredis.NewCmd(ctx, command, script, 2, recordsKey, expiriesKey, r.Key, value, r.ExpiresAt, expect, now, broker.RetiredAtOnce)
		err := l.client.Process(ctx, sentOnce{cmd})
		return cmd.Val(), err
	}
	reply, err := run("evalsha", rememberHash)
	if errors.Is(err, goredis.ErrNoScript) || goredis.HasErrorPrefix(err, "NOSCRIPT") {
		reply, err = run("eval", rememberSource)
	}
	if err != nil {
		return broker.Record{}, false, err
	}
	if current, refused := reply.(string); refused {
		return decodeRecord(r.Key, current, now), false, nil
	}
	return broker.Record{}, true, nil
}

// sentOnce stops the client from repeating a swap whose reply was lost: the second would meet
// the first's record, and tell the winner that it had lost.
type sentOnce struct{ *goredis.Cmd }

func (sentOnce) NoRetry() bool { return true }

func (l *link) Recall(ctx context.Context, key string, now int64) (broker.Record, error) {
	value, err := l.client.HGet(ctx, recordsKey, key).Result()
	if err != nil && !errors.Is(err, goredis.Nil) {
		return broker.Record{}, err
	}
	return decodeRecord(key, value, now), nil
}

func (l *link) CountRecords(ctx context.Context) (int64, error) {
	return l.client.HLen(ctx, recordsKey).Result()
}

// decodeRecord takes what is not a record, such as the empty string, for an absent one.
func decodeRecord(key, value string, now int64) broker.Record {
	versionText, rest, _ := strings.Cut(value, " ")
	expiryText, data, _ := strings.Cut(rest, " ")
	version, badVersion := strconv.ParseInt(versionText, 10, 64)
	expiresAt, badExpiry := strconv.ParseInt(expiryText, 10, 64)
	if badVersion != nil || badExpiry != nil {
		return broker.Record{Key: key}
	}
	return recordrule.At(broker.Record{Key: key, Version: version, ExpiresAt: expiresAt, Data: []byte(data)}, now)
}
