package sandbox

import "context"

// Account pays for the memory and the computing of instances.
type Account interface {
	// Take waits until so many more bytes may be used. An error ends the event, and is not the guest's fault.
	Take(ctx context.Context, bytes int64) error
	// Add counts bytes that are in use already, or with a negative number gives some back. Any goroutine may call it.
	Add(bytes int64)
	// Compute counts fuel that has been used, and waits until the guest may go on.
	Compute(ctx context.Context, fuel int64) error
}

type accountKey struct{}

// WithAccount returns a context in which new instances and clones are the account's, for as long as they last.
func WithAccount(ctx context.Context, a Account) context.Context {
	return context.WithValue(ctx, accountKey{}, a)
}

// AccountOf returns the account of a context. If it has none, that is one with no limit.
func AccountOf(ctx context.Context) Account {
	if a, ok := ctx.Value(accountKey{}).(Account); ok {
		return a
	}
	return unlimited{}
}

type unlimited struct{}

func (unlimited) Take(context.Context, int64) error    { return nil }
func (unlimited) Add(int64)                            {}
func (unlimited) Compute(context.Context, int64) error { return nil }

// charge is what an account has paid for a guest.
type charge struct {
	account Account
	bytes   int64
}

// newCharge pays for a guest whose memory has that size.
func (p *program) newCharge(ctx context.Context, size int) (charge, error) {
	c := charge{account: AccountOf(ctx)}
	err := c.raise(ctx, p.mostBytes(size))
	return c, err
}

// mostBytes is what a guest that is at work can come to hold without growing. It counts the pages
// that it shares with others, as the system does in a process's resident memory.
func (p *program) mostBytes(size int) int64 { return int64(size) + guestBytes + p.runnerBytes }

func (c *charge) raise(ctx context.Context, to int64) error {
	if to <= c.bytes {
		return nil
	}
	err := c.account.Take(ctx, to-c.bytes)
	if err == nil {
		c.bytes = to
	}
	return err
}

func (c *charge) lower(to int64) {
	if to < c.bytes {
		c.account.Add(to - c.bytes)
		c.bytes = to
	}
}

// Size is the most that the instance, or a clone of it, is charged until it grows. It is zero once closed.
func (in *Instance) Size() int64 {
	if in.guest == nil {
		return 0
	}
	return in.guest.program.mostBytes(len(in.guest.memory.Bytes()))
}

// Shrink has an instance that will not run for a while hold, and pay for, as little as it can.
func (in *Instance) Shrink() {
	if g := in.guest; g != nil {
		in.dropSpare()
		g.charge.lower(g.memory.Shed() + guestBytes)
	}
}

// MoveTo has another account pay for the instance from now on. It does not wait.
func (in *Instance) MoveTo(a Account) { in.guest.charge.moveTo(a) }

func (c *charge) moveTo(a Account) {
	a.Add(c.bytes)
	c.account.Add(-c.bytes)
	c.account = a
}
