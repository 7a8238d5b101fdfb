package httpapi

import (
	"net/http"
	"slices"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/access"
)

func tokenView(t *access.Token) object {
	return object{"name": t.Name, "role": t.Role, "namespaces": orEmpty(t.Namespaces), "created_at": timestamp(t.CreatedAt)}
}

func createToken(c *call) (reply, error) {
	var body struct {
		Name       string      `json:"name"`
		Role       access.Role `json:"role"`
		Namespaces []string    `json:"namespaces"`
	}
	if err := c.readJSON(&body); err != nil {
		return reply{}, err
	}
	token := access.Token{Name: body.Name, Role: body.Role, CreatedAt: c.now()}
	for _, given := range body.Namespaces {
		n, err := c.engine.Catalog.Namespace(c.Context(), strings.ToLower(given))
		if err != nil {
			return reply{}, err
		}
		if !slices.Contains(token.Namespaces, n.Name) {
			token.Namespaces = append(token.Namespaces, n.Name)
		}
	}
	text, err := c.guard.Create(c.Context(), token)
	view := tokenView(&token)
	view["token"] = text
	return reply{http.StatusCreated, view}, err
}

func listTokens(c *call) (reply, error) {
	tokens, err := c.guard.List(c.Context())
	views := make([]object, len(tokens))
	for i := range tokens {
		views[i] = tokenView(&tokens[i])
	}
	return reply{http.StatusOK, object{"tokens": views}}, err
}

func revokeToken(c *call) (reply, error) {
	return reply{http.StatusOK, object{"name": c.name, "outcome": "revoked"}}, c.guard.Revoke(c.Context(), c.name)
}

// whoAmI lets a client show only what its token may do.
func whoAmI(c *call) (reply, error) {
	view := tokenView(c.token)
	view["name"] = optional(c.token.Name)
	return ok(view)
}
