package activity

import (
	"context"
	"testing"
	"testing/synctest"
)

func TestSocketsAreSharedAndNeverDeadlock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSockets(24)
		ask := func(ctx context.Context, user *socketUser) (granted chan error) {
			granted = make(chan error, 1)
			go func() { granted <- s.take(ctx, user) }()
			synctest.Wait()
			return granted
		}
		busy := make([]socketUser, 17)
		var last chan error
		for i := range busy {
			busy[i].namespace = "busy"
			last = ask(t.Context(), &busy[i])
		}
		if s.held["busy"] != 16 || len(last) > 0 {
			t.Fatalf("one namespace holds %d of 18", s.held["busy"])
		}
		other := &socketUser{namespace: "other"}
		if len(ask(t.Context(), other)) == 0 {
			t.Fatal("another namespace has to wait")
		}
		s.giveBack(other)
		ctx, cancel := context.WithCancel(t.Context())
		first, second := ask(ctx, &busy[0]), ask(ctx, &busy[1])
		if len(first) == 0 || len(second) > 0 {
			t.Fatal("of the attempts that need a second socket, exactly one must get it")
		}
		cancel()
		if <-second == nil {
			t.Error("a wait outlasted its attempt")
		}
		s.giveBack(&busy[0])
		s.giveBack(&busy[0])
		if <-last != nil || s.held["busy"] != 16 || s.overdrawn != nil {
			t.Errorf("after an attempt has ended, the namespace holds %d", s.held["busy"])
		}
	})
}
