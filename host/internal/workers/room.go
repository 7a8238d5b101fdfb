package workers

import (
	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/rows"
)

// MaxRoom is the most tasks that one poll is given.
const MaxRoom = 256

// room is what a poll's reply can still hold.
type room struct {
	tasks int
	// usedKiB counts the arguments. The task that passes the limit still goes.
	usedKiB int64
}

func (r *room) use(t *rows.Task) {
	r.tasks--
	if t.Attempt != nil {
		r.usedKiB += t.Attempt.KiB
	}
}

func (r room) isFull() bool { return r.tasks <= 0 || r.usedKiB<<10 >= engine.MaxTurnBytes }

// roomLeft is the poll's room without what it has been granted.
func (p *poller) roomLeft() room {
	left := room{tasks: p.Room}
	for _, t := range p.granted {
		left.use(t)
	}
	return left
}
