package activity

import (
	"container/list"
	"sync"

	"github.com/reprise-engine/reprise/host/internal/budget"
	"github.com/reprise-engine/reprise/wasm/sandbox"
)

// maxIdleInstanceBytes leaves out an instance that has grown, since the next attempt may need none of that.
const maxIdleInstanceBytes = 16 << 20

type deploymentKey struct{ namespace, id string }

// idleGuests keeps instances for later attempts, for as long as the budget has no better use for their memory.
type idleGuests struct {
	budget *budget.Budget

	mu sync.Mutex // guards the rest, and each idleGuest
	// byDeployment has lists of *idleGuest, the most recently used last.
	byDeployment map[deploymentKey]*list.List
}

// idleGuest is a budget.Holder.
type idleGuest struct {
	*guest
	owner   *idleGuests
	account *budget.Account
	// place is nil once it has been taken or evicted.
	place *list.Element
}

// take returns an instance of the deployment, which the account then pays for, or nil.
func (s *idleGuests) take(key deploymentKey, account sandbox.Account) *guest {
	s.mu.Lock()
	guests := s.byDeployment[key]
	if guests == nil {
		s.mu.Unlock()
		return nil
	}
	g := guests.Back().Value.(*idleGuest)
	s.remove(g)
	s.mu.Unlock()
	g.MoveTo(account)
	g.account.Close()
	return g.guest
}

func (s *idleGuests) keep(g *guest) {
	idle := &idleGuest{guest: g, owner: s, account: s.budget.Open(budget.Attempts, g.deployment.namespace)}
	idle.account.Holder = idle
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byDeployment[g.deployment] == nil {
		s.byDeployment[g.deployment] = list.New()
	}
	idle.place = s.byDeployment[g.deployment].PushBack(idle)
	idle.account.Idle()
	g.MoveTo(idle.account)
}

func (s *idleGuests) remove(g *idleGuest) {
	guests := s.byDeployment[g.deployment]
	guests.Remove(g.place)
	if g.place = nil; guests.Len() == 0 {
		delete(s.byDeployment, g.deployment)
	}
}

func (g *idleGuest) Shrink() {
	g.owner.mu.Lock()
	defer g.owner.mu.Unlock()
	if g.place != nil {
		g.guest.Shrink()
	}
}

func (g *idleGuest) Evict() {
	g.owner.mu.Lock()
	idle := g.place != nil
	if idle {
		g.owner.remove(g)
	}
	g.owner.mu.Unlock()
	if idle {
		g.Close()
		g.account.Close()
	}
}

func (s *idleGuests) close() {
	var all []*idleGuest
	s.mu.Lock()
	for _, guests := range s.byDeployment {
		for place := guests.Front(); place != nil; place = place.Next() {
			all = append(all, place.Value.(*idleGuest))
		}
	}
	s.mu.Unlock()
	for _, g := range all {
		g.Evict()
	}
}
