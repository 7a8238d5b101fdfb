package client

import "context"

// Signal sends a signal, and returns once it is in the run's history. See
// [Args] for the forms that input takes. A closed run refuses it with the
// reason "run_not_active", and one whose listener it does not fit with
// "invalid_signal_arguments". See also [OrStart].
func (w *Workflow) Signal(ctx context.Context, name string, input any, opts ...Option) error {
	_, err := w.SignalWithReceipt(ctx, name, input, opts...)
	return err
}

// SignalWithReceipt is [Workflow.Signal] for a caller that wants to know whether anything listens.
func (w *Workflow) SignalWithReceipt(ctx context.Context, name string, input any, opts ...Option) (receipt SignalReceipt, err error) {
	if name, err = segment("the signal's name", name); err != nil {
		return receipt, err
	}
	b := newBody()
	b.input(input)
	err = w.command(ctx, "/signal/"+name, b, forSignal, opts, &receipt)
	return receipt, err
}
