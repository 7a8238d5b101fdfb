package httpapi

import (
	"embed"
	"net/http"
	"path"

	"github.com/reprise-engine/reprise/host/internal/problem"
)

//go:embed openapi.yaml web/*.html web/*.css web/*.js web/*.svg
var files embed.FS

// The system's own table of types is not to be trusted with scripts.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8", ".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8",
	".svg": "image/svg+xml", ".yaml": "application/yaml",
}

// serveFile answers with an embedded file. If the route has a name, file is its folder.
func serveFile(file string) func(*call) (reply, error) {
	return func(c *call) (reply, error) {
		data, err := files.ReadFile(file + c.name)
		if err != nil {
			return reply{}, problem.New(problem.NoRoute, "there is no route %q", c.URL.Path)
		}
		header := c.writer.Header()
		header.Set("Content-Type", contentTypes[path.Ext(file+c.name)])
		header.Set("Content-Security-Policy", "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-cache")
		c.writer.WriteHeader(http.StatusOK)
		_, _ = c.writer.Write(data) // A client that has gone needs no telling.
		return reply{}, nil
	}
}
