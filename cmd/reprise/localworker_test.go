package main

import (
	"bytes"
	"slices"
	"testing"
)

func TestASecretThatNoVariableCanHoldDoesNotStopTheWorker(t *testing.T) {
	got := variablesOf(map[string][]byte{
		"api-key": []byte("a=b\n"), "empty": nil,
		"binary": {1, 0}, "a=b": nil, "large": bytes.Repeat([]byte("a"), 128<<10),
	})
	if want := []string{"api-key=a=b\n", "empty="}; !slices.Equal(got, want) {
		t.Errorf("got %.50q, want %q", got, want)
	}
}
