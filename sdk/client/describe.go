package client

import (
	"context"
)

// Describe returns how the run stands now.
func (w *Workflow) Describe(ctx context.Context) (*Description, error) {
	d, err := getRun[Description](ctx, w, "")
	if err != nil {
		return nil, err
	}
	return &d, nil
}
