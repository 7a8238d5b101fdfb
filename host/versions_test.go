package host_test

import (
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/harness"
	"github.com/reprise-engine/reprise/sdk/client"
)

var revisedModule = harness.Module("testdata/revised")

func TestContinuedRunsAndChildrenTakeTheCurrentDeployment(t *testing.T) {
	s := newStage(t)
	w, parent := s.run("a", "serve"), s.run("parent", "serve")
	s.deploy(revisedModule, client.DeployOptions{})
	s.do(w, "continue {x}")
	s.do(parent, "note old; child {y}; return")
	s.equal("results", []string{s.result(w), s.result(parent)}, []string{"revised x", "old (revised y)"})
}

func TestRedriveOnCodeThatNoLongerMatchesIsRefused(t *testing.T) {
	s := newStage(t)
	w := s.failAt("ship", "a", "call charge; call ship")
	s.deploy(revisedModule, client.DeployOptions{})
	before := s.dump()
	s.refused(s.tryRedrive(w), "workflow_definition_unavailable_or_changed", "step 2")
	s.refused(s.tryRedrive(w, client.DryRun()), "workflow_definition_unavailable_or_changed")
	s.equal("the database", s.dump(), before)
	s.equal("the failed run", s.trace(w), "charge")
	s.redrive(w, client.FromStep(1))
	s.contains(s.result(w), "revised call")
}

func TestSideEffectsAndPatchesFollowHistoryInRevisedCode(t *testing.T) {
	staged(t, func(s *stage) {
		old := s.start("rounds", nil)
		s.untilFailed(old)
		s.deploy(revisedModule, client.DeployOptions{})
		s.redrive(old)
		s.equal("a redriven run", resultOf[[]string](s.node, old), []string{"original", "unpatched", "unpatched", "patched"})
		s.equal("a new run", resultOf[[]string](s.node, s.start("rounds", nil)), []string{"revised", "patched", "patched", "patched"})
	})
}
