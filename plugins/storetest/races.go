package storetest

import (
	"strconv"
	"sync"

	"github.com/reprise-engine/reprise/plugins/store"
)

var raceCases = []Case{
	{"OneOfManyWritersWins", withOtherHost(oneOfManyWritersWins)},
	{"RacingRepeatsApplyOnce", withOtherHost(racingRepeatsApplyOnce)},
	{"RacingEventsAreInsertedOnce", withOtherHost(racingEventsAreInsertedOnce)},
	{"CrossedWritesAllApplyWhole", withOtherHost(crossedWritesAllApplyWhole)},
	{"RacingClaimsGiveAPollOneLease", withOtherHost(racingClaimsGiveAPollOneLease)},
	{"NothingIsFencedAfterReplacement", withOtherHost(nothingIsFencedAfterReplacement)},
	{"ReadsSeeWholeChangesThatReturned", withOtherHost(readsSeeWholeChangesThatReturned)},
	{"CloseWaitsForCommits", closeWaitsForCommits},
}

const (
	racers = 16
	rounds = 10
)

// try commits a stamped change from any goroutine. It gives zero on an error.
func (f *fixture) try(c store.Change) store.Outcome {
	results, err := f.Commit(f.ctx, []store.Change{c})
	if err != nil || len(results) != 1 {
		f.Errorf("commit gave %v and error %v", results, err)
		return 0
	}
	return results[0].Outcome
}

// race commits a change from each racer at once, through both hosts, and
// requires one to be applied and the rest to lose. It returns the winner.
func race(f, other *fixture, lose store.Outcome, change func(racer int) store.Change) (winner int) {
	f.Helper()
	outcomes := make([]store.Outcome, racers)
	var wg sync.WaitGroup
	start := make(chan struct{})
	for i := range outcomes {
		host, c := []*fixture{f, other}[i%2], change(i)
		wg.Go(func() {
			<-start
			outcomes[i] = host.try(c)
		})
	}
	close(start)
	wg.Wait()
	counts := map[string]int{}
	for i, o := range outcomes {
		counts[outcomeNames[o]]++
		if o == store.Applied {
			winner = i
		}
	}
	if counts["Applied"] != 1 || counts[outcomeNames[lose]] != racers-1 {
		f.Fatalf("got %v, want one Applied and the rest %s", counts, outcomeNames[lose])
	}
	return winner
}

func oneOfManyWritersWins(f, other *fixture) {
	for _, t := range versionedTables {
		for round := range rounds {
			key, version := strconv.Itoa(round), store.Absent
			for _, base := range []int64{100, 200} { // to make the row, then to replace it
				version = base + int64(race(f, other, t.conflict, func(i int) store.Change {
					return f.stamp(t.write(key, version, base+int64(i)))
				}))
				same(f, t.name+"'s version", t.versions(f, key), version)
			}
		}
	}
}

func racingRepeatsApplyOnce(f, other *fixture) {
	for round := range int64(rounds) {
		for _, c := range []store.Change{workflows.write("w", round, round+1), event("run", round+1, ""), {}} {
			c = f.stamp(c)
			race(f, other, store.AlreadyApplied, func(int) store.Change { return c })
		}
	}
}

func racingEventsAreInsertedOnce(f, other *fixture) {
	for round := range rounds {
		run := strconv.Itoa(round)
		winner := race(f, other, store.Rejected, func(i int) store.Change { return f.stamp(event(run, 1, strconv.Itoa(i))) })
		same(f, "events", f.eventData(run), strconv.Itoa(winner))
	}
}

// crossedWritesAllApplyWhole names two rows in both orders, which deadlocks a store that locks them as they come.
func crossedWritesAllApplyWhole(f, other *fixture) {
	for round := range rounds {
		var wg sync.WaitGroup
		for i := range racers {
			version, keys := int64(round*racers+i+1), []string{"a", "b", "a"}[i%2:]
			c := f.stamp(tasks.write(keys[0], store.Any, version))
			c.Tasks = append(c.Tasks, tasks.write(keys[1], store.Any, version).Tasks...)
			wg.Go(func() {
				if outcome := []*fixture{f, other}[i%2].try(c); outcome != store.Applied {
					f.Errorf("a change that expects nothing gave %s", outcomeNames[outcome])
				}
			})
		}
		wg.Wait()
		same(f, "versions of rows that are written together", tasks.versions(f, "a"), tasks.versions(f, "b")...)
	}
}

func racingClaimsGiveAPollOneLease(f, other *fixture) {
	f.apply(workers.write("w", store.Absent, 1))
	for round := range rounds {
		poll := strconv.Itoa(round)
		winner := race(f, other, store.PollConflict, func(i int) store.Change {
			return f.stamp(claim(poll+"/"+strconv.Itoa(i), store.Fence{Worker: "w", Incarnation: 1, PollKey: poll}))
		})
		same(f, "leases", f.taskIDs(store.TaskQuery{Worker: "w", PollKey: poll}), poll+"/"+strconv.Itoa(winner))
	}
}

func nothingIsFencedAfterReplacement(f, other *fixture) {
	for round := range rounds {
		worker := strconv.Itoa(round)
		f.apply(workers.write(worker, store.Absent, 1))
		var underWay, done sync.WaitGroup
		underWay.Add(racers)
		for i := range racers {
			done.Go(func() {
				for n := range 5 {
					outcome := f.try(f.stamp(claim(worker+"/"+strconv.Itoa(i*5+n), store.Fence{Worker: worker, Incarnation: 1})))
					if n == 0 {
						underWay.Done()
					}
					if outcome != store.Applied && outcome != store.WorkerConflict {
						f.Errorf("a fenced change gave %s", outcomeNames[outcome])
					}
				}
			})
		}
		underWay.Wait()
		replaced := other.try(f.stamp(workers.write(worker, 1, 2)))
		leases := store.TaskQuery{Namespace: f.ns, Worker: worker}
		then, err := other.CountTasks(f.ctx, leases)
		done.Wait()
		f.ok(err)
		same(f, "the replacement", []store.Outcome{replaced}, store.Applied)
		same(f, "leases, against those when the worker was replaced", []int64{read(f, f.CountTasks, leases)}, then)
	}
}

func readsSeeWholeChangesThatReturned(f, other *fixture) {
	const changes, each = 50, 4
	returned := make(chan int, changes)
	var wg sync.WaitGroup
	defer wg.Wait()
	wg.Go(func() {
		defer close(returned)
		for n := range changes {
			var c store.Change
			for i := range each {
				c.Events = append(c.Events, store.Event{RunID: "run", Seq: int64(n*each + i + 1)})
			}
			other.try(f.stamp(c))
			returned <- (n + 1) * each
		}
	})
	for atLeast := range returned {
		if n := len(f.eventData("run")); n < atLeast || n%each != 0 {
			f.Fatalf("read %d events when %d were committed, %d at a time", n, atLeast, each)
		}
	}
}

func closeWaitsForCommits(f *fixture) {
	closing := f.otherHost()
	applied := make([]int64, racers)
	var underWay, done sync.WaitGroup
	underWay.Add(racers)
	for i := range racers {
		done.Go(func() {
			begun := sync.OnceFunc(underWay.Done)
			defer begun()
			for {
				results, err := closing.Commit(f.ctx, []store.Change{f.stamp(workflows.write(strconv.Itoa(i), applied[i], applied[i]+1))})
				if err != nil || !results[0].OK() {
					return
				}
				applied[i]++
				begun()
			}
		})
	}
	underWay.Wait()
	f.ok(closing.Close())
	done.Wait()
	// A commit that Close had cut off would show as applied but not answered.
	for i, version := range applied {
		same(f, "version", workflows.versions(f, strconv.Itoa(i)), version)
	}
}
