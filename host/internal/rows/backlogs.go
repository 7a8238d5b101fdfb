package rows

import (
	"context"
	"hash/crc32"
	"math"
	"strconv"
	"strings"

	"github.com/reprise-engine/reprise/plugins/store"
)

// BacklogPrefix begins the name of each backlog's queue.
const BacklogPrefix = "backlog/"

// Suspects stands for the queue in the backlogs of attempts that keep being lost. A host tries one of those at a time.
const Suspects = "suspects"

// Backlog is a queue for one namespace's due tasks that a host had no room for. A store reads a queue in order of
// time, so in the hosts' own queues they would hide those of other namespaces.
//
// A record makes it known to all hosts. That stays as long as the namespace, so no task can be added to a backlog
// which is just being forgotten. The record's key says all, so damage to its data strands nothing.
type Backlog struct {
	Namespace string
	// Of is the hosts' queue that the tasks came from, or Suspects.
	Of string
	// Part is zero for the namespace's main backlog. The others have the tasks of runs that have very many.
	Part int
}

// ForRun returns the part that has a run's many tasks. Runs share a few, so that there is a bound on the records.
func (b Backlog) ForRun(id string) Backlog {
	const parts = 8
	b.Part = 1 + int(crc32.ChecksumIEEE([]byte(id))%parts)
	return b
}

// Key is that of the backlog's record.
func (b Backlog) Key() store.RecordKey {
	return store.RecordKey{Kind: KindBacklog, Key: b.Of + "/" + strconv.Itoa(b.Part)}
}

// Queue names the backlog in the store.
func (b Backlog) Queue() string { return BacklogPrefix + b.Key().Key + "/" + Digest(b.Namespace) }

// Put is the write of the backlog's record.
func (b Backlog) Put() store.RecordWrite {
	write := Put(b.Key(), store.Any, nil)
	// A record that is due is found without knowing its namespace.
	write.DueAt = 1
	return write
}

func parseBacklog(namespace, key string) Backlog {
	of, rest, _ := strings.Cut(key, "/")
	number, _, _ := strings.Cut(rest, "/")
	part, _ := strconv.Atoi(number) // What is no number gives another queue's name.
	return Backlog{namespace, of, part}
}

// Backlog returns the one that the task is in, if any.
func (t *Task) Backlog() (Backlog, bool) {
	key, found := strings.CutPrefix(t.Queue, BacklogPrefix)
	if !found {
		return Backlog{}, false
	}
	b := parseBacklog(t.Namespace, key)
	return b, b.Queue() == t.Queue
}

// Backlogs lists those that a namespace has ever had, or with an empty name those of all.
func (s Store) Backlogs(ctx context.Context, namespace string) ([]Backlog, error) {
	query := store.RecordQuery{Namespace: namespace, Kind: KindBacklog, OmitData: true, Limit: 1 << 20}
	if namespace == "" {
		query.DueBy = math.MaxInt64
	}
	records, err := s.Records(ctx, query)
	backlogs := make([]Backlog, len(records))
	for i, record := range records {
		backlogs[i] = parseBacklog(record.Namespace, record.Key)
	}
	return backlogs, err
}
