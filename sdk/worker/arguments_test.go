package worker

import (
	"context"
	"strings"
	"testing"
)

func TestSeveralArgumentsAreRefused(t *testing.T) {
	w := New(Config{})
	Activity(w, "first", func(_ context.Context, n int) (int, error) { return n, nil })
	if result, err := w.activities["first"](t.Context(), []byte("[1,2]")); err == nil || !strings.Contains(err.Error(), "takes one argument") {
		t.Errorf("got %s, %v", result, err)
	}
}
