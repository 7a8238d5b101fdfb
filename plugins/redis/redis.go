// Package redis is the broker on Redis: publish and subscribe for notices, and two keys for
// records. It needs no persistence.
package redis

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/reprise-engine/reprise/plugins/broker"
	"github.com/reprise-engine/reprise/plugins/internal/relay"
)

type link struct {
	client   *goredis.Client
	channel  string
	password string
}

// Open connects to the server at a redis:// or rediss:// URL. If it is down, the error wraps
// broker.ErrUnavailable.
//
// It silences go-redis's log, which is one for the whole process.
func Open(ctx context.Context, url string) (broker.Broker, error) {
	options, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	goredis.SetLogger(silence{})
	// Channels belong to the server and not to a database, so the name has to tell those apart.
	channel := fmt.Sprintf("reprise:%d:notices", options.DB)
	return relay.Open(ctx, &link{client: goredis.NewClient(options), channel: channel, password: options.Password})
}

// silence drops lines that repeat the errors which calls return, and may quote the server.
type silence struct{}

func (silence) Printf(context.Context, string, ...any) {}

func (*link) MaxPayload() int { return 64_000 }

func (l *link) Send(ctx context.Context, payload []byte) error {
	return l.client.Publish(ctx, l.channel, payload).Err()
}

func (l *link) Receive(ctx context.Context, hear func([]byte)) error {
	ctx, cancel := context.WithCancel(ctx)
	subscription := l.client.Subscribe(ctx)
	var watching sync.WaitGroup
	defer watching.Wait()
	defer cancel()
	watching.Go(func() { watch(ctx, subscription) })

	starting, started := context.WithTimeout(ctx, relay.Timeout)
	defer started()
	if err := subscription.Subscribe(starting, l.channel); err != nil {
		return err
	}
	for {
		reply, err := subscription.ReceiveTimeout(ctx, relay.Heartbeat+relay.Timeout)
		if err != nil {
			return err
		}
		switch reply := reply.(type) {
		case *goredis.Subscription: // Comes again if the client has connected again by itself.
			hear(nil)
		case *goredis.Message:
			hear([]byte(reply.Payload))
		}
	}
}

// watch pings, so that silence means a dead connection. When ctx ends it closes the
// subscription, which is the only way to interrupt a read.
func watch(ctx context.Context, subscription *goredis.PubSub) {
	for {
		select {
		case <-time.After(relay.Heartbeat):
			_ = subscription.Ping(ctx) // The reader misses the answer.
		case <-ctx.Done():
			_ = subscription.Close()
			return
		}
	}
}

func (l *link) Ping(ctx context.Context) error { return l.client.Ping(ctx).Err() }

// refusals are the starts of the replies that blame the URL.
var refusals = []string{"WRONGPASS", "NOAUTH", "NOPERM", "ERR AUTH", "ERR invalid password", "ERR DB index", "ERR unknown command"}

func (l *link) Explain(err error) (text string, refused bool) {
	text = err.Error()
	if _, fromServer := errors.AsType[goredis.Error](err); !fromServer {
		return text, false
	}
	// A server that does not know a command quotes its arguments, even those of AUTH.
	text, _, _ = strings.Cut(text, ", with args beginning with")
	if l.password != "" {
		text = strings.ReplaceAll(text, l.password, "xxxxx")
	}
	return text, slices.ContainsFunc(refusals, func(start string) bool { return strings.HasPrefix(err.Error(), start) })
}

func (l *link) Close() error { return l.client.Close() }
