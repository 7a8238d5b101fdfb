package schedule

import "testing"

func TestPauseHoldsAllButWhatIsAskedForDuringIt(t *testing.T) {
	s := &Schedule{ID: "s"}
	starts := func(want Firing) {
		t.Helper()
		var got Firing
		if s.Promote(false) {
			got, s.Starting = *s.Starting, nil
		}
		if got.WorkflowID != want.WorkflowID {
			t.Fatalf("%q starts, want %q", got.WorkflowID, want.WorkflowID)
		}
	}
	earlier, again, late := s.FiringAt(1e6, TerminateOther), s.FiringAt(2e6, BufferAll), s.FiringAt(3e6, BufferAll)
	s.Offer(earlier, 10e6, true)
	s.Offer(again, 10e6, true)
	s.Pause(11e6)
	starts(Firing{})
	if policy := s.Displaces(); policy != "" {
		t.Fatalf("a held firing stops the open run by %s", policy)
	}
	for _, f := range []Firing{s.FiringAt(12e6, Skip), again} {
		s.Offer(f, 12e6, false)
		starts(f)
	}
	s.Offer(late, 13e6, true)
	s.Pause(14e6)
	starts(Firing{})
	s.PausedAt = 0
	starts(earlier)
	starts(late)
}
