package recent

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestExpiredValuesAreNotHeld(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c Cache[int]
		for _, key := range []string{"old", "live", "new"} {
			c.Put(key, 1)
			time.Sleep(Lifetime * 2 / 3)
		}
		if _, held := c.entries["old"]; held || len(c.entries) != 2 {
			t.Errorf("it holds %v", c.entries)
		}
	})
}
