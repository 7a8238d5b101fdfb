package memory_test

import (
	"testing"

	"github.com/reprise-engine/reprise/plugins/broker"
	"github.com/reprise-engine/reprise/plugins/brokertest"
	"github.com/reprise-engine/reprise/plugins/memory"
)

func TestContract(t *testing.T) {
	brokertest.Run(t, func(t *testing.T) broker.Broker {
		b, err := memory.Open(t.Context(), "memory:")
		if err != nil {
			t.Fatal(err)
		}
		return b
	})
}
