package activity

import "sync"

// needs remembers what each activity has needed lately.
type needs struct {
	mu         sync.Mutex // guards byActivity, and each need
	byActivity map[needKey]*need
}

type needKey struct {
	deploymentKey
	activity string
}

type need struct {
	// bytes is reserved before an attempt begins, so that it waits then, and is not put back when it is half done.
	bytes int64
	// misses counts the tries in a row that could not end ahead of their commit, and skips the attempts until the next.
	misses, skips int
}

// find needs the lock.
func (n *needs) find(key needKey) *need {
	const mostKeys = 10_000
	if n.byActivity[key] == nil {
		if n.byActivity == nil || len(n.byActivity) >= mostKeys {
			n.byActivity = map[needKey]*need{}
		}
		n.byActivity[key] = &need{}
	}
	return n.byActivity[key]
}

func (n *needs) of(key needKey) int64 {
	n.mu.Lock()
	defer n.mu.Unlock()
	return max(n.find(key).bytes, 1)
}

// note lets one large attempt raise the estimate at once, and smaller ones lower it by degrees.
func (n *needs) note(key needKey, peak int64) {
	n.mu.Lock()
	defer n.mu.Unlock()
	known := n.find(key)
	known.bytes = max(peak, known.bytes*7/8)
}

func (n *needs) mayTryAhead(key needKey) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	known := n.find(key)
	if known.skips == 0 {
		return true
	}
	known.skips--
	return false
}

// noteAhead backs off, since a miss costs the guest.
func (n *needs) noteAhead(key needKey, ended bool) {
	const mostDoublings = 12
	n.mu.Lock()
	defer n.mu.Unlock()
	if known := n.find(key); ended {
		known.misses = 0
	} else {
		known.misses = min(known.misses+1, mostDoublings)
		known.skips = 1<<known.misses - 1
	}
}
