package activity

import "sync"

// needs remembers how much memory each activity has taken lately. An attempt reserves that
// before it begins, so that it waits then, and is not put back when it is half done.
type needs struct {
	mu    sync.Mutex // guards bytes
	bytes map[needKey]int64
}

type needKey struct {
	deploymentKey
	activity string
}

func (n *needs) of(key needKey) int64 {
	n.mu.Lock()
	defer n.mu.Unlock()
	return max(n.bytes[key], 1)
}

// note lets one large attempt raise the estimate at once, and smaller ones lower it by degrees.
func (n *needs) note(key needKey, peak int64) {
	const mostKeys = 10_000
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.bytes == nil || len(n.bytes) >= mostKeys {
		n.bytes = map[needKey]int64{}
	}
	n.bytes[key] = max(peak, n.bytes[key]*7/8)
}
