package brokertest

import (
	"errors"
	"fmt"
	"sync"

	"github.com/reprise-engine/reprise/plugins/broker"
)

const racers = 8

// race calls each racer at once, with the brokers dealt out among them.
func (f *fixture) race(racer func(i int64, b broker.Broker) error) {
	f.Helper()
	errs := make([]error, racers)
	var wg sync.WaitGroup
	for i := range int64(racers) {
		wg.Go(func() { errs[i] = racer(i, []broker.Broker{f.Broker, f.sender}[i%2]) })
	}
	wg.Wait()
	f.ok(errors.Join(errs...))
}

func racingSwapsHaveOneWinner(f *fixture) {
	for round := range 8 {
		name := fmt.Sprint(round)
		created := f.swapAtOnce(name, 100, broker.Absent, epoch)
		replaced := f.swapAtOnce(name, 200, created.Version, epoch)
		f.swapAtOnce(name, 300, broker.Absent, replaced.ExpiresAt)
	}
}

// swapAtOnce returns the winner's record, which every loser must have been shown.
func (f *fixture) swapAtOnce(name string, firstVersion, expect, now int64) broker.Record {
	f.Helper()
	var shown [racers]broker.Record
	var stored [racers]bool
	f.race(func(i int64, b broker.Broker) (err error) {
		r := f.record(name, firstVersion+i)
		r.ExpiresAt = now + second
		shown[i], stored[i], err = b.Remember(f.ctx, r, expect, now)
		return err
	})
	winners := 0
	for i, r := range shown {
		if stored[i] {
			winners++
		}
		f.recalls(r, now)
	}
	if winners != 1 {
		f.Fatalf("%d of %d swaps that expected %d were stored, want 1", winners, racers, expect)
	}
	return shown[0]
}

// Each racer takes up expired keys while the others are retiring them.
func retiringSparesRenewedRecords(f *fixture) {
	const each = 12
	record := func(i, j, version int64) broker.Record {
		r := f.record(fmt.Sprint(i, "/", j), version)
		r.ExpiresAt = epoch + version*second
		return r
	}
	for version := int64(1); version <= 3; version++ {
		now := epoch + (version-1)*second
		f.race(func(i int64, b broker.Broker) error {
			for j := range int64(each) {
				if current, stored, err := b.Remember(f.ctx, record(i, j, version), broker.Absent, now); err != nil {
					return err
				} else if !stored {
					return fmt.Errorf("a key that was absent at %d held %s", now, show(current))
				}
			}
			return nil
		})
		for n := range int64(racers * each) {
			f.recalls(record(n/each, n%each, version), now)
		}
	}
}
