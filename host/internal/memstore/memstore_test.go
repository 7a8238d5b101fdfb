package memstore

import (
	"testing"

	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/plugins/storetest"
)

func TestContract(t *testing.T) {
	shared := New()
	connect := storetest.Shared(func() (store.Store, error) { return shared, nil })
	storetest.Run(t, func(t *testing.T) store.Store {
		s, err := connect()
		if err != nil {
			t.Fatal(err)
		}
		return s
	})
}
