package host_test

import (
	"sync"
	"time"
)

// skippingClock runs like the real one, and can jump ahead.
type skippingClock struct {
	mu      sync.Mutex
	skipped time.Duration
	waiting map[*time.Timer]time.Time
}

func (c *skippingClock) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return time.Now().Add(c.skipped)
}

func (c *skippingClock) At(at time.Time) <-chan time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.waiting == nil {
		c.waiting = map[*time.Timer]time.Time{}
	}
	fired := make(chan time.Time, 1)
	var timer *time.Timer
	timer = time.AfterFunc(time.Until(at.Add(-c.skipped)), func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.waiting, timer)
		fired <- at
	})
	c.waiting[timer] = at
	return fired
}

func (c *skippingClock) skip(d time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.skipped += d
	for timer, at := range c.waiting {
		if timer.Stop() {
			timer.Reset(time.Until(at.Add(-c.skipped)))
		}
	}
}
