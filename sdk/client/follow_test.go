package client_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/reprise-engine/reprise/sdk/client"
)

const (
	streaming = "200 :\n\n"
	endEvent  = "event: end\ndata: {\"status\":\"completed\"}\n\n"
)

func chunkEvent(offset int, payload string) string {
	return fmt.Sprintf("id: %d\ndata: {\"offset\":%[1]d,\"payload\":%s}\n\n", offset, payload)
}

func followed(t *testing.T, c *client.Client) (got []string) {
	for chunk, err := range c.Workflow("a").Run("r").Follow(t.Context(), "s", 4) {
		if got = append(got, string(chunk.Payload)); err != nil {
			got[len(got)-1] = err.Error()
		}
	}
	return got
}

func TestFollowGoesOnFromTheLastWholeChunk(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		outages, large := 0, `"`+strings.Repeat("x", 4<<20)+`"`
		c, s := scripted(t, client.Config{OnOutage: func(error) { outages++ }}, slices.Concat(
			[]string{streaming + chunkEvent(5, "1") + strings.TrimSuffix(chunkEvent(6, "2"), "\n"), streaming, "503 {}"},
			slices.Repeat([]string{down}, 100),
			[]string{streaming + chunkEvent(6, "2") + ":\n\n" + chunkEvent(7, large) + endEvent})...)
		if got := followed(t, c); !slices.Equal(got, []string{"1", "2", large}) || outages != 1 {
			t.Errorf("got %.40q, with %d outages", got, outages)
		}
		if want := []string{"GET /api/workflows/a/streams/s?after=4", "GET /api/workflows/a/streams/s?after=5"}; !slices.Equal(slices.Compact(s.targets), want) {
			t.Errorf("sent %q", s.targets)
		}
	})
}

func TestFollowEndsWithItsError(t *testing.T) {
	for answer, want := range map[string]string{
		`404 {"message": "nobody"}`:    "nobody",
		"200 <html>":                   "not an event stream",
		streaming + "data: <\n\n":      "not that of a reprise server",
		streaming + chunkEvent(5, "1"): "lost the connection",
	} {
		c, s := scripted(t, client.Config{RetryFor: -1}, answer, streaming+endEvent)
		if got := followed(t, c); len(s.targets) != 1 || len(got) == 0 || !strings.Contains(got[len(got)-1], want) {
			t.Errorf("%q: got %q from %q", answer, got, s.targets)
		}
	}
}

func TestFollowStopsWhenTheCallerDoes(t *testing.T) {
	c, s := scripted(t, client.Config{}, streaming+chunkEvent(1, "1")+chunkEvent(2, "2"))
	for range c.Workflow("a").Follow(t.Context(), "s", 0) {
		break
	}
	if len(s.targets) != 1 {
		t.Errorf("sent %q", s.targets)
	}
}
