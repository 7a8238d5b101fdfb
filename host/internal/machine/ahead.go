package machine

// EndedAhead is an attempt that has ended before its turn is committed.
type EndedAhead struct {
	Outcome
	// WriteLog is to be called if the outcome is committed.
	WriteLog func()
	// Bytes is the size of the outcome and the log.
	Bytes int64
}

// TakeScheduled returns the first attempts of the activities that the turn has scheduled since the last call, and still awaits.
func (t *Turn) TakeScheduled() (attempts []Task) {
	for _, key := range t.scheduled {
		if t.AwaitsAttempt(key, 1) && t.Run.Status == Running {
			attempts = append(attempts, t.tasks[key].Task)
		}
	}
	t.scheduled = nil
	return attempts
}

// Advance moves the time of the turn's further events on.
func (t *Turn) Advance(now int64) { t.now = max(t.now, now) }

// FinishAhead is FinishAttempt for one of TakeScheduled's, whose tasks have never been stored.
func (t *Turn) FinishAhead(key TaskKey, outcome Outcome) {
	t.FinishAttempt(key, 1, outcome)
	for _, key.Kind = range []TaskKind{RunActivity, ExpireStep} {
		if t.tasks[key].Remove {
			delete(t.tasks, key)
		}
	}
}
