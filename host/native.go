package host

import (
	"context"
)

// NativeActivities returns the names of those that a module has. It compiles the module, which
// a deploy then need not do again, and stores nothing. It refuses a module that a deploy would.
func (h *Host) NativeActivities(ctx context.Context, wasm []byte) ([]string, error) {
	module, err := h.storage.catalog.Check(ctx, wasm)
	return module.NativeActivities, err
}

// DeployedValues returns the settings and secrets that new runs of a workflow type may read, for a program that starts
// a worker. A secret wins over a setting of its name, and is left out if it has been deleted. No route gives them.
func (h *Host) DeployedValues(ctx context.Context, namespace, workflowType string) (map[string][]byte, error) {
	return h.storage.catalog.DeployedValues(ctx, namespace, workflowType)
}
