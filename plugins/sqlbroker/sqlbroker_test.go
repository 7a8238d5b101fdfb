package sqlbroker

import (
	"strings"
	"testing"
)

// The contract, outages and passwords are tested in package brokertest, with the other brokers.

func TestOtherStoresAreToldWhatToUse(t *testing.T) {
	for _, url := range []string{"sqlite:sesame.db", "bolt://user:sesame@folder", "sesame", ""} {
		_, err := Open(t.Context(), url)
		if err == nil || !strings.Contains(err.Error(), "memory or the redis") || strings.Contains(err.Error(), "sesame") {
			t.Errorf("%q: got %v", url, err)
		}
	}
}
