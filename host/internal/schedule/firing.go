package schedule

import (
	"cmp"
	"slices"
)

// The reasons for which a time is skipped.
const (
	SkipOverlap    = "previous_run_in_progress"
	SkipBufferFull = "buffer_full"
	SkipRepeat     = "already_fired"
	SkipTooLate    = "missed_catch_up_window"
	SkipPaused     = "paused"
	SkipReplaced   = "replaced_by_later_time"
)

// TakeDue deals with the next time, if it has come, and reports whether it had.
// running says whether the Latest run is open.
func (s *Schedule) TakeDue(calendar Calendar, now int64, running bool) bool {
	due := s.NextFireAt()
	if due == 0 || due > now {
		return false
	}
	if oldest := now - (s.CatchUpMS+s.JitterMS)*1000; s.NextAt < oldest {
		s.skip(now, s.FiringAt(s.NextAt, s.Overlap), SkipTooLate)
		s.NextAt = calendar(oldest - 1)
		return true
	}
	if s.Overlap == CancelOther || s.Overlap == TerminateOther {
		s.dropWaitingTimes(now, SkipReplaced)
	}
	f := s.FiringAt(s.NextAt, s.Overlap)
	if f.ByClock = true; s.Offer(f, now, running) == "" {
		s.Taken++
	}
	s.NextAt = calendar(s.NextAt)
	return true
}

// Pause stops timed firings, and drops those that wait. Triggers and backfills that wait are kept for a resume.
func (s *Schedule) Pause(now int64) {
	s.PausedAt = cmp.Or(s.PausedAt, now)
	s.dropWaitingTimes(now, SkipPaused)
	for i := range s.Buffer {
		s.Buffer[i].WhilePaused = false
	}
}

func (s *Schedule) waitsForResume(f Firing) bool { return s.PausedAt != 0 && !f.WhilePaused }

// Waiting returns the buffered firings that are not waiting for a resume.
func (s *Schedule) Waiting() []Firing {
	return slices.DeleteFunc(slices.Clone(s.Buffer), s.waitsForResume)
}

func (s *Schedule) dropWaitingTimes(now int64, reason string) {
	s.Buffer = slices.DeleteFunc(s.Buffer, func(f Firing) bool {
		if f.ByClock {
			s.Taken--
			s.skip(now, f, reason)
		}
		return f.ByClock
	})
}

// Offer buffers a firing, or else returns why its policy skips it.
func (s *Schedule) Offer(f Firing, now int64, running bool) (skipped string) {
	f.WhilePaused = s.PausedAt != 0
	for i, buffered := range s.Buffer {
		// A new backfill releases a firing that a pause had stopped. The repeat of a trigger has a later At, and does not.
		if s.waitsForResume(buffered) && buffered.WorkflowID == f.WorkflowID && buffered.At == f.At {
			s.Buffer[i].WhilePaused = true
			return ""
		}
	}
	ahead := len(s.Waiting())
	if running || s.Starting != nil {
		ahead++
	}
	switch {
	case s.HasFiring(f.WorkflowID):
		skipped = SkipRepeat
	case f.Overlap == Skip && ahead > 0:
		skipped = SkipOverlap
	case (f.Overlap == BufferOne && ahead > 1) || len(s.Buffer) >= MaxBuffered:
		skipped = SkipBufferFull
	default:
		s.Buffer = append(s.Buffer, f)
		return ""
	}
	s.skip(now, f, skipped)
	return skipped
}

func (s *Schedule) skip(now int64, f Firing, reason string) {
	s.Skipped, s.LastSkip = s.Skipped+1, reason
	s.Record(now, Event{Type: "ScheduleTriggerSkipped", Details: map[string]any{"reason": reason, "fire_time": timeText(f.At)}})
}

// Promote makes the first firing that may start the Starting one, and reports whether there was one.
func (s *Schedule) Promote(running bool) bool {
	i := slices.IndexFunc(s.Buffer, func(f Firing) bool { return !s.waitsForResume(f) && (!running || f.Overlap == AllowAll) })
	if i < 0 || s.Starting != nil {
		return false
	}
	s.Starting, s.Buffer = new(s.Buffer[i]), slices.Delete(s.Buffer, i, i+1)
	return true
}

// Displaces returns the policy by which a firing that waits wants the open run stopped, or "".
func (s *Schedule) Displaces() Overlap {
	for _, policy := range []Overlap{TerminateOther, CancelOther} {
		if slices.ContainsFunc(s.Waiting(), func(f Firing) bool { return f.Overlap == policy }) {
			return policy
		}
	}
	return ""
}

// Started ends the Starting firing with its run.
func (s *Schedule) Started(now int64, runID string) {
	f := s.Starting
	s.Starting, s.Latest, s.LatestAt, s.Fired = nil, f.WorkflowID, now, s.Fired+1
	s.Record(now, Event{Type: "ScheduleTriggered", WorkflowID: f.WorkflowID, RunID: runID, Details: map[string]any{"overlap_policy": f.Overlap, "fire_time": timeText(f.At)}})
}

// Repeated ends it without one, since its workflow ID has been used.
func (s *Schedule) Repeated(now int64) {
	s.skip(now, *s.Starting, SkipRepeat)
	s.Starting = nil
}

// Refused ends it with the reason why it could not start.
func (s *Schedule) Refused(now int64, reason, message string) {
	f := s.Starting
	s.Starting, s.Failed, s.LastError = nil, s.Failed+1, message
	s.Record(now, Event{Type: "ScheduleTriggerSkipped", Details: map[string]any{"reason": reason, "message": message, "fire_time": timeText(f.At)}})
}
