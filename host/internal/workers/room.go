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

// room is what the poll may claim. A repeat makes only the first claim, so that it fails
// as a whole if a poll with the same ID, on any host, has been quicker.
func (p *poller) room() room {
	if p.Repeated {
		return room{tasks: 1}
	}
	return room{tasks: p.Room}
}
