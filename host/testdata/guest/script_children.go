package main

import (
	"cmp"

	"github.com/reprise-engine/reprise/sdk/workflow"
)

var children = map[string]workflow.Child[string]{}

func init() {
	// child ID { SCRIPT } waits for the result, and start ID { SCRIPT } only for the start.
	verbs["child"] = func(p *player, s statement) error {
		result, err := childType(s).Run(p.ctx, s.block, childOptions(s)...)
		return p.note("("+result+")", err)
	}
	verbs["start"] = func(p *player, s statement) error {
		child, err := childType(s).Start(p.ctx, s.block, childOptions(s)...)
		children[s.words[0]] = child
		return p.note("started:"+child.WorkflowID, err)
	}
	verbs["result"] = func(p *player, s statement) error {
		result, err := children[s.words[0]].Result(p.ctx)
		return p.note("("+result+")", err)
	}
	verbs["cancel"] = func(_ *player, s statement) error { //nolint:unparam // All verbs have one type.
		children[s.words[0]].Cancel()
		return nil
	}
	// signal ID NAME TEXT
	verbs["signal"] = func(p *player, s statement) error {
		return workflow.SendSignal(p.ctx, s.words[0], s.words[1], s.words[2])
	}
}

func childType(s statement) workflow.Ref[string, string] {
	return workflow.Remote[string, string](cmp.Or(s.options["type"], "script"))
}

func childOptions(s statement) []workflow.Option {
	options := []workflow.Option{
		workflow.RunTimeout(duration(cmp.Or(s.options["timeout"], "0"))),
		map[string]workflow.Option{
			"abandon":   workflow.OnParentClose(workflow.Abandon),
			"cancel":    workflow.OnParentClose(workflow.RequestCancel),
			"terminate": workflow.OnParentClose(workflow.Terminate),
		}[s.options["close"]],
		map[string]workflow.Option{
			"fail":               workflow.IfIDTaken(workflow.Fail),
			"reuse-closed":       workflow.IfIDTaken(workflow.ReuseClosed),
			"reuse-failed":       workflow.IfIDTaken(workflow.ReuseFailed),
			"terminate-existing": workflow.IfIDTaken(workflow.TerminateExisting),
		}[s.options["taken"]],
	}
	if len(s.words) > 0 {
		options = append(options, workflow.ID(s.words[0]))
	}
	return options
}
