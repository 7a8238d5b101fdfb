//go:build !wasip1

package worker

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"unicode"

	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/redact"
)

// secrets remembers what any attempt has read, since a client that one has made may serve the next.
type secrets struct {
	mu    sync.Mutex // guards known
	known redact.Secrets
}

func (s *secrets) read(name string) (string, error) {
	// A shell cannot set a variable with a dash in its name.
	capitals := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToUpper(r)
		}
		return '_'
	}, name)
	for _, variable := range []string{name, capitals} {
		if value, set := os.LookupEnv(variable); set {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.known.Add(value)
			return value, nil
		}
	}
	message := fmt.Sprintf("the worker's environment lacks the secret %q: set %s there, "+
		"or for `reprise run` and `reprise dev`, name it with --secret or in reprise.yaml", name, capitals)
	return "", &Error{Type: abi.ErrorNotFound, Message: message}
}

func (s *secrets) redact(failure *abi.Error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.known.Error(failure)
}
