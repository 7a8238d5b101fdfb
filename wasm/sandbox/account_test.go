package sandbox

import (
	"context"
	"errors"
	"runtime"
	"testing"
)

// ledger is an account that refuses to go over its limit.
type ledger struct{ bytes, limit, fuel int64 }

var errOverLimit = errors.New("over the limit")

func (l *ledger) Take(_ context.Context, bytes int64) error {
	if l.bytes+bytes > l.limit {
		return errOverLimit
	}
	l.bytes += bytes
	return nil
}

func (l *ledger) Add(bytes int64) { l.bytes += bytes }

func (l *ledger) Compute(_ context.Context, fuel int64) error {
	l.fuel += fuel
	return nil
}

func (l *ledger) instance(t *testing.T, m *Module) *Instance {
	in, err := m.NewInstance(WithAccount(t.Context(), l))
	must(t, err)
	t.Cleanup(in.Close)
	return in
}

func TestAccountPaysForGrowthAndItsRefusalIsNoFault(t *testing.T) {
	l := &ledger{limit: 6 << 20}
	in := l.instance(t, newTiny().load(t, Config{}, fill))
	first := l.bytes
	ask(t, in, 64)
	equal(t, "the charge", [2]int64{l.bytes, in.Size()}, [2]int64{first + 4<<20, first + 4<<20})
	_, err := in.Handle(t.Context(), signal("", 64, ""), &recorder{})
	equal(t, "the error", err, errOverLimit)
	in.Close()
	equal(t, "the charge once closed", l.bytes, 0)
}

func TestCloneIsItsOwnAccountsUntilItIsKeptAsASpare(t *testing.T) {
	owner, reader := &ledger{limit: 1 << 30}, &ledger{}
	in, open := owner.instance(t, newTiny().load(t, Config{}, fill)), 1
	in.CountWith(func(delta int) { open += delta })
	_, err := in.Clone(WithAccount(t.Context(), reader))
	equal(t, "the error", err, errOverLimit)
	reader.limit = 1 << 30
	size := in.Size()
	for range 2 {
		copied, err := in.Clone(WithAccount(t.Context(), reader))
		must(t, err)
		equal(t, "the charges and the count", [3]int64{owner.bytes, reader.bytes, int64(open)}, [3]int64{size, size, 2})
		copied.Close()
		equal(t, "the charges with a spare", [2]int64{owner.bytes, reader.bytes}, [2]int64{2 * size, 0})
	}
	in.Close()
	equal(t, "what is left", [2]int64{owner.bytes, int64(open)}, [2]int64{})
}

func TestSpareServesLaterStatesUntilClonesStop(t *testing.T) {
	l := &ledger{limit: 1 << 30}
	in := l.instance(t, stateful().load(t, Config{}, accumulate))
	clone(t, in).Close()
	for pages := range int64(3) {
		kept, want := in.spare.guest, ask(t, in, pages)
		equal(t, "whether the spare outlasts an event", in.spare != nil && in.spare.guest == kept, true)
		c := clone(t, in)
		equal(t, "whether the clone is the spare", c.guest == kept, true)
		equal(t, "the clone's memory", Hash(c.guest.memory.Bytes()), Hash(in.guest.memory.Bytes()))
		equal(t, "the clone's state", ask(t, c, 0), want)
		c.Close()
	}
	for range spareEvents + 1 {
		ask(t, in, 0)
	}
	equal(t, "the charge", l.bytes, in.Size())
}

func TestShrunkInstanceKeepsItsStateAndPaysAgainWhenItRuns(t *testing.T) {
	l := &ledger{limit: 1 << 30}
	in := l.instance(t, loadGo(t, Config{}))
	result(t, in, note("a"))
	in.Shrink()
	if runtime.GOOS == "linux" && l.bytes > in.Size()/2 {
		t.Errorf("it is still charged %d of %d bytes", l.bytes, in.Size())
	}
	equal(t, "the state", result(t, in, note("b")), `["a","b"]`)
	equal(t, "the charge", l.bytes >= in.Size(), true)
}

func TestAccountHearsOfFuelDuringAnEvent(t *testing.T) {
	l := &ledger{limit: 1 << 30}
	wantFault(t, l.instance(t, loadGo(t, Config{Fuel: 50 * portion})), signal("spin", 0, ""), FaultFuel)
	equal(t, "whether about all was counted", l.fuel >= 45*portion && l.fuel <= 50*portion, true)
}
