// Package expect has the assertions and the stand-in module that the tests of host/internal share.
package expect

import (
	"bytes"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/wasm/history"
)

// NoError ends the test if there is an error.
func NoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Must takes the results of a call that has to succeed, as in Must(call())(t).
func Must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// ErrOf returns the second of two results.
func ErrOf[T any](_ T, err error) error { return err }

// Equal ends the test unless got and want are deeply equal.
func Equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s: got %+v, want %+v", what, got, want)
	}
}

// Refused ends the test unless err has the reason, and all the words in its text.
func Refused(t *testing.T, err error, want problem.Reason, words ...string) {
	t.Helper()
	lacks := func(word string) bool { return !strings.Contains(err.Error(), word) }
	if problem.ReasonOf(err) != want || slices.ContainsFunc(words, lacks) {
		t.Fatalf("got %v (%s), want %s with %q", err, problem.ReasonOf(err), want, words)
	}
}

// Scripted returns a small module that runs a script, in the language that the replay corpus's README describes.
// It takes a module of the corpus, whose last bytes are its script, and writes over those.
func Scripted(t *testing.T, script string) (wasm []byte) {
	export := Must(os.ReadFile("../../../wasm/replay/testdata/corpus/children/children.json"))(t)
	for x, err := range history.ReadExports(bytes.NewReader(export)) {
		wasm = Must(Must(x, err)(t).Wasm())(t)
	}
	room := wasm[bytes.Index(wasm, []byte("describe|complete|")):]
	clear(room)
	Equal(t, "bytes of the script that fit", copy(room, script), len(script))
	return wasm
}
