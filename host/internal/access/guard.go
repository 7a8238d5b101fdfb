package access

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/reprise-engine/reprise/host/internal/catalog"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/recent"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

const (
	// A token's text is this, its name, a dot and 128 random bits. That is too many to guess, so a plain hash protects it.
	textPrefix = "reprise."
	// RootName stands in history for the token that the host was started with.
	RootName = "root"
)

var tokenName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$`)

// Guard checks tokens. It is safe for concurrent use.
type Guard struct {
	store    rows.Store
	roots    []*Token
	required bool

	tokens    recent.Cache[*Token]
	anyStored recent.Cache[bool]
	wasClosed atomic.Bool
}

// NewGuard returns a guard that also takes the text root, if that is set, as an admin's.
// Unless required is set, it asks for no token while there is none.
func NewGuard(s rows.Store, root string, required bool) *Guard {
	g := &Guard{store: s, required: required || root != ""}
	g.AddRoot(root)
	return g
}

// AddRoot has the guard take the text, if that is set, as an admin's. Call it before the guard is used.
func (g *Guard) AddRoot(text string) {
	if text != "" {
		g.roots = append(g.roots, &Token{Name: RootName, Role: Admin, Hash: hashOf(text)})
	}
}

func hashOf(text string) []byte {
	sum := sha256.Sum256([]byte(text))
	return sum[:]
}

func (t *Token) matches(text string) bool {
	return t != nil && subtle.ConstantTimeCompare(t.Hash, hashOf(text)) == 1
}

// IsClosed reports whether requests need a token.
func (g *Guard) IsClosed(ctx context.Context) (bool, error) {
	if g.required {
		return true, nil
	}
	return g.anyStored.Get("", func() (bool, error) {
		exist, err := AnyStored(ctx, g.store)
		if err == nil {
			g.wasClosed.Store(exist)
		}
		return exist, err
	})
}

// WasClosed is IsClosed as last seen, for requests that must not depend on the store.
func (g *Guard) WasClosed() bool { return g.required || g.wasClosed.Load() }

// AnyStored reports whether the store has a token.
func AnyStored(ctx context.Context, s store.Store) (bool, error) {
	records, err := s.Records(ctx, store.RecordQuery{Namespace: catalog.DefaultNamespace, Kind: rows.KindToken, OmitData: true, Limit: 1})
	return len(records) > 0, err
}

var errUnauthorized = problem.New(problem.Unauthorized, "the token is missing, wrong or revoked: pass it with --token or REPRISE_TOKEN")

// Identify returns the token that has the text.
func (g *Guard) Identify(ctx context.Context, text string) (*Token, error) {
	for _, root := range g.roots {
		if root.matches(text) {
			return root, nil
		}
	}
	rest, ours := strings.CutPrefix(text, textPrefix)
	name, _, _ := strings.Cut(rest, ".")
	if !ours || !tokenName.MatchString(name) {
		return nil, errUnauthorized
	}
	token, err := g.tokens.Get(name, func() (*Token, error) { return g.read(ctx, name) })
	if problem.IsRefusal(err) || (err == nil && !token.matches(text)) {
		return nil, errUnauthorized
	}
	return token, err
}

func keyOf(name string) store.RecordKey { return store.RecordKey{Kind: rows.KindToken, Key: name} }

func (g *Guard) read(ctx context.Context, name string) (*Token, error) {
	if tokenName.MatchString(name) {
		token, version, err := rows.Load[Token](ctx, g.store, catalog.DefaultNamespace, keyOf(name))
		if token.Name = name; err != nil || version != store.Absent {
			return &token, err
		}
	}
	return nil, problem.New(problem.TokenNotFound, "there is no token %.100q: reprise token list shows those there are", name)
}

// Create stores a token, and returns its text, which cannot be had again.
func (g *Guard) Create(ctx context.Context, t Token) (text string, err error) {
	switch {
	case !tokenName.MatchString(t.Name):
		return "", problem.Field("name", "is %.100q: it must be 1 to 64 letters, digits, dashes and underscores, and begin with a letter or digit", t.Name)
	case t.Name == RootName:
		return "", problem.Field("name", "is %s, which stands for the token of serve --token: choose another", RootName)
	case !slices.Contains(Roles, t.Role):
		return "", problem.Field("role", "is %.100q: it must be one of %v", t.Role, Roles)
	}
	defer g.anyStored.Forget()
	text = textPrefix + t.Name + "." + rand.Text()
	t.Hash = hashOf(text)
	created, err := g.store.Write(ctx, catalog.DefaultNamespace, rows.PutJSON(keyOf(t.Name), store.Absent, t))
	if err == nil && !created {
		err = problem.New(problem.TokenExists, "there is a token %q already: revoke it, or choose another name", t.Name)
	}
	return text, err
}

// Revoke deletes a token.
func (g *Guard) Revoke(ctx context.Context, name string) error {
	if _, err := g.read(ctx, name); rows.UnlessDamaged(err) != nil {
		return err
	}
	defer g.anyStored.Forget()
	defer g.tokens.Forget()
	_, err := g.store.Write(ctx, catalog.DefaultNamespace, rows.Delete(keyOf(name)))
	return err
}

// Withdraw takes a namespace from the tokens that name it, and revokes those that have no other.
// Otherwise they would open the next namespace of that name.
func (g *Guard) Withdraw(ctx context.Context, namespace string) error {
	defer g.tokens.Forget()
	return g.store.EachRecord(ctx, store.RecordQuery{Namespace: catalog.DefaultNamespace, Kind: rows.KindToken, OmitData: true}, func(record store.Record) error {
		for {
			token, version, err := rows.Load[Token](ctx, g.store, catalog.DefaultNamespace, record.RecordKey)
			if err != nil || !slices.Contains(token.Namespaces, namespace) {
				return rows.UnlessDamaged(err)
			}
			token.Namespaces = slices.DeleteFunc(token.Namespaces, func(name string) bool { return name == namespace })
			write := rows.PutJSON(record.RecordKey, version, token)
			write.Delete = len(token.Namespaces) == 0
			if written, err := g.store.Write(ctx, catalog.DefaultNamespace, write); written || err != nil {
				return err
			}
		}
	})
}

// List returns the tokens by name.
func (g *Guard) List(ctx context.Context) (tokens []Token, err error) {
	err = g.store.EachWholeRecord(ctx, store.RecordQuery{Namespace: catalog.DefaultNamespace, Kind: rows.KindToken}, func(record store.Record) error {
		token, err := rows.Decode[Token](record)
		token.Name = record.Key
		tokens = append(tokens, token)
		return err
	})
	return tokens, err
}
