package httpapi

import (
	"net/http"
	"slices"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/access"
	"github.com/reprise-engine/reprise/host/internal/httpcall"
	"github.com/reprise-engine/reprise/sdk/api"
)

func tokenView(t access.Token) api.Token {
	return api.Token{
		Name: t.Name, Role: string(t.Role), Namespaces: t.Namespaces, CreatedAt: httpcall.Time(t.CreatedAt),
	}
}

func createToken(c *call, body *api.TokenRequest) (*api.NewToken, error) {
	token := access.Token{Name: body.Name, Role: access.Role(body.Role), CreatedAt: c.Now()}
	for _, given := range body.Namespaces {
		n, err := c.Engine.Catalog.Namespace(c.Context(), strings.ToLower(given))
		if err != nil {
			return nil, err
		}
		if !slices.Contains(token.Namespaces, n.Name) {
			token.Namespaces = append(token.Namespaces, n.Name)
		}
	}
	text, err := c.Guard.Create(c.Context(), token)
	c.Status = http.StatusCreated
	return &api.NewToken{Token: tokenView(token), Text: text}, err
}

func listTokens(c *call) (*api.TokenList, error) {
	tokens, err := c.Guard.List(c.Context())
	return &api.TokenList{Tokens: each(tokens, tokenView)}, err
}

func revokeToken(c *call) (*api.Changed, error) {
	return &api.Changed{Name: c.Name, Outcome: "revoked"}, c.Guard.Revoke(c.Context(), c.Name)
}

// whoAmI lets a client show only what its token may do.
func whoAmI(c *call) (*api.Caller, error) {
	return &api.Caller{Token: tokenView(*c.Token), Name: c.Token.Name}, nil
}
