package worker

import (
	"context"

	"github.com/reprise-engine/reprise/sdk/activity"
)

// Key is [activity.Key].
func Key(ctx context.Context) string { return activity.Key(ctx) }

// Attempt is [activity.Attempt].
func Attempt(ctx context.Context) int { return activity.Attempt(ctx) }

// Heartbeat is [activity.Heartbeat].
func Heartbeat(ctx context.Context, details any) error { return activity.Heartbeat(ctx, details) }

// LastHeartbeat is [activity.LastHeartbeat].
func LastHeartbeat(ctx context.Context, details any) (found bool, err error) {
	return activity.LastHeartbeat(ctx, details)
}
