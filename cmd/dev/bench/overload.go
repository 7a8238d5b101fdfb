package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/reprise-engine/reprise/sdk/client"
)

// measureOverload uses W1, which loads only turns. A host refuses no start for a backlog of attempts.
func measureOverload(ctx context.Context, s *site) (*report, error) {
	r, length := &report{}, 20*s.length+100*time.Millisecond
	r.line("W1 at twice its peak, for %.0f s\nengine\tpeak/s\toffered/s\tfinished/s\trefused/s\tmedian ms\tp99 ms\tpeak MiB", length.Seconds())
	return s.withEachGuest(ctx, r, func(ctx context.Context, r *report, c contender) error {
		rounds, err := inTurn(ctx, s, []contender{c}, 1+s.rounds, func(c contender) (sample, error) { return measure(ctx, c.engine, w1, manyClients, s.length) })
		if err != nil {
			return err
		}
		peak, peakMemory := summarize(rounds[c.name][1:]).perSecond, watchMemory(c.pids...)
		f, err := flood(ctx, c.engine.(*repriseEngine).address, 2*peak, length)
		peakBytes := peakMemory()
		if err != nil {
			return err
		}
		r.line("%s\t%.0f\t%.0f\t%.0f\t%.0f\t%.0f\t%.0f\t%.0f", c.name, peak, float64(f.offered)/length.Seconds(), f.perSecond(),
			float64(f.refused)/length.Seconds(), ms(percentile(f.latencies, 50)), ms(percentile(f.latencies, 99)), mib(peakBytes))
		if c.name == repriseGo {
			r.atLeast("Throughput ÷ its peak", f.perSecond()/peak, 0.8)
			r.atLeast("Starts that were refused, each with a time to try again", float64(f.refused), 1)
			r.atMost("Peak MiB", measuredMiB(peakBytes), mostMiB)
		}
		return nil
	})
}

// flooded is a sample of the workflows that were let in, whose time runs until the last has finished.
type flooded struct {
	sample
	offered, refused int
}

// flood starts W1 at a steady rate, and tries none again. It leaves one out only if it is short of connections.
func flood(ctx context.Context, address string, perSecond float64, length time.Duration) (f flooded, _ error) {
	// This is three times what a host holds before it refuses.
	connections := make(chan struct{}, 4000)
	transport := hintChecker{&http.Transport{MaxIdleConnsPerHost: cap(connections), MaxConnsPerHost: cap(connections)}}
	defer transport.CloseIdleConnections()
	c, err := client.New(client.Config{Server: address, RetryFor: -1, HTTPClient: &http.Client{Transport: transport}})
	if err != nil {
		return f, err
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var mu sync.Mutex
	var running sync.WaitGroup
	start := time.Now()
	for due := 0.0; time.Since(start) < length && ctx.Err() == nil; time.Sleep(time.Millisecond) {
		for ; due <= perSecond*time.Since(start).Seconds(); due++ {
			if len(connections) == cap(connections) {
				continue
			}
			connections <- struct{}{}
			f.offered++
			running.Go(func() {
				defer func() { <-connections }()
				began := time.Now()
				err := w1(ctx, &repriseEngine{client: c})
				mu.Lock()
				defer mu.Unlock()
				if refusal, ok := errors.AsType[*client.Error](err); ok && isOverload(refusal.Status) {
					f.refused++
				} else if f.latencies = append(f.latencies, time.Since(began)); err != nil {
					fail(err)
				}
			})
		}
	}
	running.Wait()
	f.elapsed = time.Since(start)
	if slices.Sort(f.latencies); len(f.latencies) == 0 {
		err = errors.New("every start was refused")
	}
	return f, cmp.Or(context.Cause(ctx), err)
}

func isOverload(status int) bool {
	return status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable
}

// hintChecker fails a refusal that does not say when to try again, or that is not of a start.
type hintChecker struct{ *http.Transport }

func (h hintChecker) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := h.Transport.RoundTrip(r)
	if err == nil && isOverload(response.StatusCode) && (response.Header.Get("Retry-After") == "" || r.Method != http.MethodPost) {
		return nil, errors.Join(fmt.Errorf("%s %s was refused, with the Retry-After %q", r.Method, r.URL.Path, response.Header.Get("Retry-After")), response.Body.Close())
	}
	return response, err
}
