package tasks

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sort"

	"github.com/reprise-engine/reprise/host/internal/notify"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

// crowd is how many tasks of a pool a run must have for its further ones to wait apart from those of other runs.
const crowd = 32

// backlog is what this host knows of one that may have tasks. It belongs to pool.mu.
type backlog struct {
	// behind means that tasks in it have waited for room, so that new ones must queue too. Those do not set it in
	// their turn, or a steady stream of tasks would go through the backlog for ever.
	behind bool
	// first is the demand of the task that waits in front, as far as that is known.
	first demand
	// notes counts the times that it was said to have a task.
	notes int64
	// lastRead is the pool's count of reads at its own last.
	lastRead int64
}

// refusal says where a task that got no slot is to wait.
type refusal struct {
	rows.Backlog
	demand demand
	// full is false if there was room, but for tasks that have waited.
	full bool
}

// admit returns a slot for a task that is due, or else where it is to wait.
func (p *pool) admit(t *rows.Task) (*slot, refusal) {
	no := refusal{Backlog: rows.Backlog{Namespace: t.Namespace, Of: p.queue}, demand: demandOf(t)}
	in, waited := t.Backlog()
	p.mu.Lock()
	defer p.mu.Unlock()
	if waited || !p.overtakes(no.Backlog, no.demand) {
		if s := p.take(no.demand, t.DueAt); s != nil {
			return s, refusal{}
		}
		no.full = true
	}
	if in.Part != 0 {
		no.Backlog = in
	} else if run, crowds := p.crowding(no.Backlog, no.demand); crowds {
		no.Backlog = no.ForRun(run.id)
	}
	if no.Part == 0 {
		no.demand.runs = nil
	}
	return nil, no
}

// overtakes reports whether a new task would take room that others have waited for.
func (p *pool) overtakes(main rows.Backlog, d demand) bool {
	if len(p.backlogs) == 0 {
		return false
	}
	if b := p.backlogs[main]; b != nil && b.behind {
		return true
	}
	// An exact cap keeps nothing free for other namespaces, so they can have it only in turn.
	if len(p.caps) > 0 {
		for _, b := range p.backlogs {
			if b.behind && p.fits(b.first, 1) {
				return true
			}
		}
	}
	return slices.ContainsFunc(d.runs, func(run runKey) bool { return p.isBehind(main, run) })
}

func (p *pool) isBehind(main rows.Backlog, run runKey) bool {
	b := p.backlogs[main.ForRun(run.id)]
	return b != nil && b.behind && slices.Contains(b.first.runs, run)
}

// crowding returns the run for whose sake a task is to wait apart, if there is one.
func (p *pool) crowding(main rows.Backlog, d demand) (runKey, bool) {
	for _, run := range d.runs {
		if p.byRun[run] > crowd || p.isBehind(main, run) {
			return run, true
		}
	}
	return runKey{}, false
}

// note says that a backlog has a task.
func (p *pool) note(no refusal) {
	p.mu.Lock()
	defer p.mu.Unlock()
	b := p.backlogs[no.Backlog]
	if b == nil {
		b = &backlog{first: demand{namespace: no.Namespace}}
		p.backlogs[no.Backlog] = b
	}
	b.notes++
	if no.full {
		b.behind, b.first = true, no.demand
	}
	p.wakeup.Send()
}

// backlogRead is a backlog's turn.
type backlogRead struct {
	rows.Backlog
	limit int
	notes int64
}

// nextBacklog chooses among those that there is room for: namespaces in turn, and then a namespace's parts.
func (p *pool) nextBacklog() (read backlogRead, found bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	var ready []rows.Backlog
	lastRead := map[string]int64{}
	for key, b := range p.backlogs {
		lastRead[key.Namespace] = max(lastRead[key.Namespace], b.lastRead)
		if p.fits(b.first, 1) {
			ready = append(ready, key)
		}
	}
	if len(ready) == 0 {
		return read, false
	}
	key := slices.MinFunc(ready, func(a, b rows.Backlog) int {
		return cmp.Or(cmp.Compare(lastRead[a.Namespace], lastRead[b.Namespace]), cmp.Compare(p.backlogs[a].lastRead, p.backlogs[b].lastRead))
	})
	b := p.backlogs[key]
	p.reads++
	b.lastRead = p.reads
	// One task more than there is room for shows whether any is left.
	limit := 1 + sort.Search(sweepPage, func(n int) bool { return !p.fits(b.first, int64(n+1)) })
	return backlogRead{key, limit, b.notes}, true
}

// caughtUp says that a read has left nothing in its backlog.
func (p *pool) caughtUp(read backlogRead) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if b := p.backlogs[read.Backlog]; b.notes == read.notes {
		delete(p.backlogs, read.Backlog)
	} else {
		b.behind, b.first = false, demand{namespace: read.Namespace}
	}
}

// recheck reports whether a backlog is known to have tasks. Its next read then looks past the run in front.
func (p *pool) recheck(key rows.Backlog) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	b := p.backlogs[key]
	if b != nil && b.first.runs != nil && !p.fits(b.first, 1) {
		b.behind, b.first = false, demand{namespace: key.Namespace}
		p.wakeup.Send()
	}
	return b != nil
}

// heardOf is told that another host has put a task in a backlog.
func (r *Runner) heardOf(queue string) {
	if b, known := r.backlogsStored.Find(queue); known {
		r.pools[b.Of].note(refusal{Backlog: b})
	} else {
		r.newBacklog.Send()
	}
}

// watchBacklogs finds the backlogs that other hosts have filled, or this one before it was started again.
func (r *Runner) watchBacklogs(ctx context.Context) {
	for more := true; more; more = r.engine.Pause(ctx, notify.Recheck, r.newBacklog) {
		r.engine.LogFailure(ctx, "look for backlogs", r.findBacklogs(ctx))
	}
}

func (r *Runner) findBacklogs(ctx context.Context) error {
	const queuesPerRead = 200
	all, err := r.store.Backlogs(ctx, "")
	if err != nil {
		return err
	}
	for some := range slices.Chunk(all, queuesPerRead) {
		unknown := map[string]rows.Backlog{}
		for _, b := range some {
			if p := r.pools[b.Of]; p != nil {
				r.backlogsStored.Put(b.Queue(), b)
				if !p.recheck(b) {
					unknown[b.Queue()] = b
				}
			}
		}
		// Most are empty, which one read shows for them all.
		for len(unknown) > 0 {
			query := store.TaskQuery{Queues: slices.Sorted(maps.Keys(unknown)), DueBy: r.engine.Now(), Limit: 1}
			found, err := r.store.Tasks(ctx, query)
			if err != nil {
				return err
			}
			if len(found) == 0 {
				break
			}
			b := unknown[found[0].Queue]
			delete(unknown, found[0].Queue)
			r.pools[b.Of].note(refusal{Backlog: b, demand: demand{namespace: b.Namespace}, full: true})
		}
	}
	return nil
}

// storeBacklog makes a backlog known to all hosts, unless it is.
func (r *Runner) storeBacklog(ctx context.Context, b rows.Backlog) error {
	_, err := r.backlogsStored.Get(b.Queue(), func() (rows.Backlog, error) {
		_, err := r.store.Write(ctx, b.Namespace, b.Put())
		return b, err
	})
	return err
}

// placeInBacklog adds a task that got no slot to a plan.
func (r *Runner) placeInBacklog(p *Plan, t *rows.Task, no refusal) {
	queue := no.Queue()
	if _, stored := r.backlogsStored.Find(queue); !stored && !slices.Contains(p.recorded, queue) {
		p.Change.Records, p.recorded = append(p.Change.Records, no.Put()), append(p.recorded, queue)
		p.onceApplied(func() { r.backlogsStored.Put(queue, no.Backlog) })
	}
	t.Queue = queue
	t.KeepInput()
	p.Put(t)
	p.onceApplied(func() { r.backlogged(no) })
}

// backlogged is told that this host has put a task in a backlog. Another host may have room for it.
func (r *Runner) backlogged(no refusal) {
	r.pools[no.Of].note(no)
	r.engine.Notices.Announce(no.Queue())
}
