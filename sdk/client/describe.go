package client

import (
	"context"
)

// Describe returns how the run stands now.
func (w *Workflow) Describe(ctx context.Context) (*Description, error) {
	var d Description
	if err := w.get(ctx, "", &d); err != nil {
		return nil, err
	}
	return &d, nil
}
