package rpc

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// unavailableError is a backend's error that wrapped ErrUnavailable in the
// plugin, and does so again in the host, with the same text.
type unavailableError struct {
	text     string
	sentinel error
}

func (e *unavailableError) Error() string { return e.text }
func (e *unavailableError) Unwrap() error { return e.sentinel }

// toStatus encodes a backend's error.
func (k kind) toStatus(ctx context.Context, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return status.FromContextError(ctx.Err()).Err()
	case errors.Is(err, k.unavailable):
		return status.Error(codes.Unavailable, err.Error())
	default:
		return status.Error(codes.Unknown, err.Error())
	}
}

// fromStatus decodes the error of a call that was made with ctx.
func (k kind) fromStatus(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	switch s := status.Convert(err); s.Code() {
	case codes.DeadlineExceeded: // the plugin's copy of the deadline passed first
		return context.DeadlineExceeded
	case codes.Unavailable:
		if !strings.Contains(s.Message(), k.unavailable.Error()) { // such as gRPC's own
			return fmt.Errorf("%w: %s", k.unavailable, s.Message())
		}
		return &unavailableError{s.Message(), k.unavailable}
	case codes.Canceled, codes.Internal: // the connection was closed or cut
		return k.lost(s.Message())
	default:
		return errors.New(s.Message())
	}
}

func (k kind) lost(why string) error {
	return fmt.Errorf("%w: lost its plugin: %s", k.unavailable, why)
}
