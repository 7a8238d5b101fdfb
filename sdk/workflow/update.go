package workflow

import (
	"context"

	"github.com/reprise-engine/reprise/sdk/internal/guest"
	"github.com/reprise-engine/reprise/wasm/abi"
)

type updateHandler struct {
	validate func(args []byte)
	apply    func(args []byte) (any, error)
}

var updates = map[string]*updateHandler{}

func init() {
	guest.Handle(abi.KindUpdate, beginUpdate)
	guest.Handle(abi.KindValidate, func(e abi.Event) {
		if handler := updates[e.Name]; handler != nil {
			guest.Go(func() { handler.validate(e.Body) })
		} else {
			refuse(unknownHandler("update", e.Name, updates))
		}
	})
}

// OnUpdate has fn handle the updates of a name. It replaces an earlier handler,
// and panics if the name is blank.
//
// validate, which may be nil, runs first, on a copy as a query does. Its error
// rejects the update, which then leaves no trace. Each accepted update runs fn
// on a goroutine of its own, with the run's context. fn may wait and do all
// that the workflow can. Its error fails only the update, but its panic blocks
// the run. If the run ends first, the update fails.
func OnUpdate[In, Out any](name string, fn func(context.Context, In) (Out, error), validate func(In) error) {
	checkHandler("workflow.OnUpdate", "update", name, fn == nil)
	updates[name] = &updateHandler{
		validate: func(args []byte) {
			switch in, misfit := decodeInput[In]("update", name, args); {
			case misfit != nil:
				refuse(misfit)
			case validate == nil:
				guest.Answer(nil, nil)
			default:
				guest.Answer(nil, validate(in))
			}
		},
		apply: func(args []byte) (any, error) {
			in, misfit := decodeInput[In]("update", name, args)
			if misfit != nil {
				return nil, misfit
			}
			out, err := fn(run.ctx, in)
			return &out, err
		},
	}
}

func beginUpdate(e abi.Event) {
	handler := updates[e.Name]
	if handler == nil {
		// It was validated by other code, before a redrive or an upgrade.
		guest.FinishUpdate(e.Step, nil, unknownHandler("update", e.Name, updates))
		return
	}
	run.updates++
	resumeForUpdate()
	go func() {
		if run.ended {
			return
		}
		result, err := handler.apply(e.Body)
		if run.ended || guest.ReadOnly() {
			return
		}
		guest.FinishUpdate(e.Step, result, err)
		run.updates--
		pauseIfContinuing()
	}()
}
