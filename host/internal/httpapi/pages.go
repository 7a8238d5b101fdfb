package httpapi

import (
	"embed"
	"net/http"
	"path"

	"github.com/reprise-engine/reprise/host/internal/problem"
)

//go:embed openapi.yaml
var description embed.FS

// The system's own table of types may give scripts a type that browsers refuse.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8", ".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8",
	".svg": "image/svg+xml", ".yaml": "application/yaml",
}

// serveFile answers with an embedded file. If the route has a name, file is its folder.
func serveFile(files embed.FS, file string) func(*call) error {
	return func(c *call) error {
		data, err := files.ReadFile(file + c.Name)
		if err != nil {
			return problem.New(problem.NoRoute, "there is no route %q", c.URL.Path)
		}
		header := c.Writer.Header()
		header.Set("Content-Type", contentTypes[path.Ext(file+c.Name)])
		header.Set("Content-Security-Policy", "default-src 'self'; base-uri 'none'; form-action 'none'; "+
			"frame-ancestors 'none'; require-trusted-types-for 'script'")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-cache")
		c.Writer.WriteHeader(http.StatusOK)
		_, _ = c.Writer.Write(data) // The error would only say that the client has gone.
		return nil
	}
}
