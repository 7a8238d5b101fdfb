package client

import (
	"context"
	"fmt"
	"io"
	"net/http"
)

// ExportOptions adjust an export. The zero value works.
type ExportOptions struct {
	// NoModule leaves out the run's module, which is most of a small export's size.
	NoModule bool
}

// Export writes the run to out, in the form that reprise replay reads. After an error, what it wrote is of no use.
func (w *Workflow) Export(ctx context.Context, out io.Writer, o ExportOptions) error {
	path, err := w.path(fmt.Sprintf("/history/export?module=%t", !o.NoModule))
	if err != nil {
		return err
	}
	r := &request{method: http.MethodGet, path: path}
	return w.client.retry(ctx, r, func() error {
		resp, err := w.client.open(ctx, r)
		if err != nil {
			return err
		}
		defer func() { _ = resp.Body.Close() }()
		if _, err := io.Copy(out, resp.Body); err != nil {
			return fmt.Errorf("export workflow %q: %w", w.ID, err)
		}
		return nil
	})
}
