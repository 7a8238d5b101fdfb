package standin

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
)

// Payments serves POST /charges. It takes the key "test", and declines customers whose name begins with "broke".
type Payments struct {
	mu sync.Mutex
	// charges has the ID of each, by its idempotency key.
	charges map[string]string
}

func (p *Payments) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var charge struct {
		Customer string
		Cents    int
	}
	err := json.NewDecoder(r.Body).Decode(&charge)
	key := r.Header.Get("Idempotency-Key")
	switch {
	case r.Header.Get("Authorization") != "Bearer test":
		w.WriteHeader(http.StatusUnauthorized)
	case r.Method != http.MethodPost || r.URL.Path != "/charges" || err != nil || key == "" || charge.Cents <= 0:
		w.WriteHeader(http.StatusBadRequest)
	case strings.HasPrefix(charge.Customer, "broke"):
		w.WriteHeader(http.StatusPaymentRequired)
	default:
		_, _ = fmt.Fprintf(w, `{"id": %q}`, p.charge(key))
	}
}

func (p *Payments) charge(key string) (id string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.charges == nil {
		p.charges = map[string]string{}
	}
	if p.charges[key] == "" {
		p.charges[key] = fmt.Sprint("pay-", len(p.charges)+1)
	}
	return p.charges[key]
}
