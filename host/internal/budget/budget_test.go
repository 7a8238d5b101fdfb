package budget

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/reprise-engine/reprise/host/internal/expect"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/plugins/store"
)

const mib = 1 << 20

// site is a budget whose accounts share 120 MiB. Time moves only while all goroutines wait.
type site struct {
	*Budget
	t *testing.T

	logMu sync.Mutex
	log   []string
}

func onSite(t *testing.T, test func(*site)) {
	synctest.Test(t, func(t *testing.T) { test(&site{Budget: New(160 * mib), t: t}) })
}

func (s *site) note(words ...any) {
	s.logMu.Lock()
	defer s.logMu.Unlock()
	s.log = append(s.log, fmt.Sprint(words...))
}

// noted checks what has happened since the last call.
func (s *site) noted(want string) {
	s.t.Helper()
	synctest.Wait()
	s.logMu.Lock()
	defer s.logMu.Unlock()
	expect.Equal(s.t, "what happened", strings.Join(s.log, " "), want)
	s.log = nil
}

func (s *site) holding(use Use, namespace string, mibs int64) *Account {
	s.t.Helper()
	a := s.Open(use, namespace)
	expect.NoError(s.t, a.Take(s.t.Context(), mibs*mib))
	return a
}

// ask notes the name once the account has the memory.
func (s *site) ask(a *Account, name string, mibs int64) *Account {
	go func() {
		if a.Take(s.t.Context(), mibs*mib) == nil {
			s.note(name)
		}
	}()
	synctest.Wait()
	return a
}

// cached is a holder that can shrink to half.
type cached struct {
	*site
	account *Account
	name    string
	mibs    int64
}

func (c cached) Shrink() {
	c.note("shrink:", c.name)
	c.account.Add(-c.mibs * mib / 2)
}

func (c cached) Evict() {
	c.note("evict:", c.name)
	c.account.Close()
}

func (s *site) idle(name string, mibs int64) *Account {
	a := s.holding(Runs, "cache", mibs)
	a.Holder = cached{s, a, name, mibs}
	a.Idle()
	return a
}

func TestIdleAccountsShrinkAndThenGoLongestIdleFirst(t *testing.T) {
	onSite(t, func(s *site) {
		first := s.idle("a", 30)
		s.idle("b", 30)
		s.idle("c", 30)
		first.Wake()
		first.Idle()
		s.holding(Runs, "x", 30)
		s.noted("")
		s.holding(Runs, "y", 10)
		s.noted("shrink:b")
		s.holding(Runs, "z", 45)
		s.noted("shrink:c shrink:a evict:b")
		expect.Equal(s.t, "used", s.Usage().Used[Runs], int64(115*mib))
	})
}

func TestNamespaceThatTakesAllItCanLeavesRoomForAnother(t *testing.T) {
	onSite(t, func(s *site) {
		var held []*Account
		for a := s.Open(Attempts, "hog"); a.TryReserve(4 * mib); a = s.Open(Attempts, "hog") {
			held = append(held, a)
		}
		expect.Equal(s.t, "attempts admitted", len(held), 24)
		s.ask(s.Open(Attempts, "hog"), "next", 4)
		s.ask(s.Open(Attempts, "other"), "other", 4).Close()
		s.ask(s.Open(Runs, "hog"), "turn", 4).Close()
		s.noted("other turn")
		expect.Equal(s.t, "whether one can overtake", s.Open(Attempts, "hog").TryReserve(1), false)
		held[0].Close()
		s.noted("next")
	})
}

func TestWorkThatHasBegunGoesFirstAndOneMayOverdraw(t *testing.T) {
	onSite(t, func(s *site) {
		fresh := s.Open(Runs, "n")
		older, younger := s.holding(Runs, "n", 50), s.holding(Runs, "n", 50)
		s.ask(fresh, "fresh", 50)
		s.ask(younger, "younger", 100)
		s.ask(older, "older", 100)
		s.ask(younger, "again", 100)
		s.noted("younger again")
		younger.Close()
		s.noted("older")
		older.Close()
		s.noted("fresh")
	})
}

func TestAttemptThatOverdrawsLeavesOtherNamespacesTheirRoom(t *testing.T) {
	onSite(t, func(s *site) {
		s.holding(Attempts, "busy", 90)
		large := s.holding(Attempts, "busy", 1)
		expect.NoError(s.t, large.Take(s.t.Context(), 60*mib))
		s.ask(s.Open(Attempts, "busy"), "its own", 5)
		s.ask(s.Open(Attempts, "other"), "another's", 5)
		s.ask(s.Open(Attempts, "third"), "too much", 40)
		s.noted("another's")
	})
}

func TestRequestIsRefusedAfterAWait(t *testing.T) {
	onSite(t, func(s *site) {
		s.holding(Requests, "n", 70)
		began := time.Now()
		err := s.Open(Requests, "n").Take(s.t.Context(), 70*mib)
		expect.Equal(s.t, "the refusal", []any{problem.ReasonOf(err), time.Since(began)}, []any{problem.Overloaded, requestWait})
		expect.Equal(s.t, "waiting", s.Usage().Waiting[Requests], 0)
		expect.Equal(s.t, "refusals", s.Refusals.Load(), 1)
	})
}

func TestYoungestAttemptIsPutBackForOneThatCannotGrow(t *testing.T) {
	onSite(t, func(s *site) {
		attempt := func(namespace, name string, mibs int64) *Account {
			a := s.holding(Attempts, namespace, mibs)
			a.PutBack = func() { s.note("put-back:", name) }
			return a
		}
		overdrawn, old, young := attempt("n", "overdrawn", 20), attempt("n", "old", 20), attempt("n", "young", 20)
		youngest := attempt("n", "youngest", 20)
		attempt("other", "stranger", 1)
		s.ask(overdrawn, "overdrawn", 28)
		s.ask(old, "old", 10)
		s.noted("overdrawn")
		time.Sleep(growthWait)
		s.noted("put-back:youngest")
		youngest.Close()
		s.noted("old")

		s.ask(young, "young", 20)
		time.Sleep(growthWait)
		s.noted("put-back:young")
	})
}

func TestReservedBytesAreTakenWithoutWaiting(t *testing.T) {
	onSite(t, func(s *site) {
		a := s.Open(Attempts, "n")
		expect.NoError(s.t, a.Reserve(s.t.Context(), 60*mib))
		s.holding(Runs, "n", 500)
		s.ask(a, "reserved", 40)
		s.noted("reserved")
		a.Settle()
		expect.Equal(s.t, "used and peak", []int64{s.Usage().Used[Attempts], a.Peak()}, []int64{40 * mib, 40 * mib})
	})
}

func TestQuietAccountsAreReleasedButForTheLatest(t *testing.T) {
	onSite(t, func(s *site) {
		s.Budget = New(1 << 30)
		go s.Run(s.t.Context())
		s.idle("a", 100)
		s.idle("b", 70)
		time.Sleep(QuietAfter - time.Second)
		s.noted("")
		time.Sleep(time.Hour)
		s.noted("shrink:a evict:a")
	})
}

type pages struct{ store.Store }

func (pages) Events(_ context.Context, q store.EventQuery) ([]store.Event, error) {
	return []store.Event{{Data: make([]byte, q.AfterSeq)}}, nil
}

func TestAccountPaysForThePageThatItReadLast(t *testing.T) {
	onSite(t, func(s *site) {
		read := func(a *Account, bytes int64) error {
			return expect.ErrOf(Pages(pages{}).Events(a.In(s.t.Context()), store.EventQuery{AfterSeq: bytes}))
		}
		a := s.Open(Requests, "n")
		for bytes, want := range map[int64]int64{8 * mib: 24 * mib, mib: 3 * mib, SmallBytes: 0} {
			expect.NoError(s.t, read(a, bytes))
			expect.Equal(s.t, "used", s.Usage().Used[Requests], want)
		}
		a.Close()
		readers := 0
		for read(s.Open(Requests, "n"), 8*mib) == nil {
			readers++
		}
		expect.Equal(s.t, "readers before one is refused", readers, 3)
	})
}

// Whatever the work and however small the budget, all of it ends, and at most one account of each use is over.
func TestAllWorkEndsWithinTheBound(t *testing.T) {
	for seed := range uint64(100) {
		onSite(t, func(s *site) {
			const mostEach = 40 * mib
			total := []int64{1, 50 * mib, 400 * mib}[seed%3]
			s.Budget = New(total)
			var working sync.WaitGroup
			for i := range uint64(40) {
				random := rand.New(rand.NewPCG(seed, i))
				use, namespace := Uses[random.IntN(3)], fmt.Sprint(random.IntN(3))
				try := func() error {
					a := s.Open(use, namespace)
					defer a.Close()
					ctx, putBack := context.WithCancelCause(s.t.Context())
					defer putBack(nil)
					a.PutBack = func() { putBack(ErrPutBack) }
					for range 4 {
						if err := a.Take(ctx, random.Int64N(mostEach/4)); err != nil {
							return err
						}
						if u := s.Usage(); u.Used[Requests]+u.Used[Attempts]+u.Used[Runs] > total+3*mostEach {
							t.Errorf("seed %d: %+v", seed, u)
						}
						time.Sleep(time.Duration(random.IntN(1000)) * time.Millisecond)
					}
					return nil
				}
				working.Go(func() {
					for tries, err := 0, try(); err != nil; tries, err = tries+1, try() {
						if tries > 1000 || (!errors.Is(err, ErrPutBack) && use != Requests) {
							t.Errorf("seed %d: try %d of %s: %v", seed, tries, use, err)
							return
						}
					}
				})
			}
			working.Wait()
			expect.Equal(s.t, "the end", []any{s.Usage(), len(s.byGroup), s.attempts.Len()}, []any{Usage{Limit: s.limit}, 0, 0})
		})
	}
}

func TestHeapGetsWhatIsLeftButNeverNothing(t *testing.T) {
	got := []int64{heapLimit(1024*mib, 300*mib, 100*mib), heapLimit(1024*mib, 1000*mib, 100*mib), heapLimit(1024*mib, -50*mib, 0)}
	expect.Equal(t, "limits", got, []int64{724 * mib, 189 * mib, 1024 * mib})
}

// user is an idle account that keeps a module in use.
type user struct{ own, module *Account }

func (user) Shrink() {}

func (u user) Evict() {
	u.own.Close()
	u.module.Idle()
}

func TestModuleGoesWithItsLastQuietUser(t *testing.T) {
	onSite(t, func(s *site) {
		s.Budget = New(1 << 30)
		go s.Run(s.t.Context())
		module, run := s.Open(Modules, ""), s.holding(Runs, "n", 1)
		module.Add(100 * mib)
		module.Holder, run.Holder = cached{s, module, "module", 0}, user{run, module}
		run.Idle()
		time.Sleep(QuietAfter + time.Second)
		s.noted("shrink:module evict:module")
	})
}

func TestOnlyASmallHeapMayMoreThanDouble(t *testing.T) {
	expect.Equal(t, "percentages", []int{gcPercent(0), gcPercent(16 * mib), gcPercent(64 * mib), gcPercent(4096 * mib)}, []int{800, 400, 100, 100})
}
