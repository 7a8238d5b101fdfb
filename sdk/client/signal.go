package client

import "context"

// Signal sends a signal, and returns once it is in the run's history. See
// [Args] for the forms that input takes. A closed run refuses it with the
// reason "run_not_active". See also [OrStart].
func (w *Workflow) Signal(ctx context.Context, name string, input any, opts ...Option) error {
	name, err := segment("the signal's name", name)
	if err != nil {
		return err
	}
	b := newBody()
	b.input(input)
	return w.command(ctx, "/signal/"+name, b, forSignal, opts, nil)
}
