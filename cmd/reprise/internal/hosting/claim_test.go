package hosting

import (
	"errors"
	"sync"
	"testing"
)

func TestProbesDoNotTakeEachOtherForAServer(t *testing.T) {
	h := &Host{settings: Settings{Data: t.TempDir()}}
	if err := errors.Join(h.MarkServed(), h.Close()); err != nil {
		t.Fatal(err)
	}
	var probes sync.WaitGroup
	for range 8 {
		probes.Go(func() {
			for range 500 {
				if served, err := IsServed(h.settings.Data); served || err != nil {
					t.Errorf("got %v, %v", served, err)
					return
				}
			}
		})
	}
	probes.Wait()
}
