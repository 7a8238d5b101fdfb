package host_test

import (
	"fmt"
	"io"
	"iter"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/host"
	"github.com/reprise-engine/reprise/sdk/client"
)

// follow reads the stream "out" to its end. Each chunk is offset/attempt/payload.
func (s *stage) follow(w *client.Workflow, after int64) string {
	s.t.Helper()
	var chunks []string
	for chunk, err := range s.Workflow(w.ID).Follow(s.ctx, "out", after) {
		s.check(err)
		chunks = append(chunks, fmt.Sprintf("%d/%d/%s", chunk.Offset, chunk.Attempt, s.text(chunk.Payload)))
	}
	return strings.Join(chunks, " ")
}

func TestStreamIsFollowedAsItComesAndResumedFromAnOffset(t *testing.T) {
	staged(t, func(s *stage) {
		s.service.set("model", held)
		w := s.run("a", "publish out a; publish other x; call model before=b after=c; continue { serve }")
		next, stop := iter.Pull2(s.Workflow("a").Follow(s.ctx, "out", 0))
		defer stop()
		expect := func(want string) {
			chunk, err, _ := next()
			s.check(err)
			s.equal("chunk", s.text(chunk.Payload), want)
		}
		expect("a")
		expect("b")
		s.service.set("model", working)
		expect("c")
		s.do(w, "publish out d")
		expect("d")
		s.do(w, "return")
		_, _, more := next()
		s.equal("more after the end", more, false)
		s.equal("resumed", []string{s.follow(w, 1), s.follow(w, 4)}, []string{"2/1/b 3/1/c 4/0/d", ""})
		s.hasMail("a", "sent", "a", "x", "d")
	})
}

func TestRetriedActivitysChunksShowTheirAttempt(t *testing.T) {
	s := newStage(t)
	s.service.set("model", broken)
	w := s.run("a", "call model before=Hel after=lo attempts=2")
	s.untilRetryIsScheduled(w)
	s.service.set("model", working)
	s.clock.skip(2 * time.Hour)
	s.equal("chunks", s.follow(w, 0), "1/1/Hel 2/2/Hel 3/2/lo")
}

func TestLostHostsAttemptNeitherAddsChunksNorEndsTheStep(t *testing.T) {
	for after, want := range map[string]string{"lo": "1/1/Hel 2/2/Hel 3/2/lo", "": "1/1/Hel 2/2/Hel"} {
		// The first host's clock stands still, so it neither renews its lease nor finds that it has lost it.
		s := newStage(t, func(c *host.Config) { c.SetClock(stalledClock{time.Now()}) })
		s.service.set("model", held)
		w := s.run("a", "call model before=Hel after="+after)
		s.untilCalled("model", 1)
		heir := s.startHost()
		s.clock.skip(host.DefaultLease)
		s.untilCalled("model", 2)
		s.watched.take()
		s.service.release("model", 1)
		s.until("the first attempt has been looked at", func() bool { return s.watched.take().taskReads > 0 || heir.describe(w).IsTerminal })
		s.stop()
		s.node = heir
		s.equal("status", s.describe(w).Status, client.StatusRunning)
		s.service.release("model", 2)
		s.equal("chunks", s.follow(w, 0), want)
	}
}

func TestStreamIsServerSentEvents(t *testing.T) {
	s := newStage(t)
	s.run("a", "publish out first; publish out second; fail")
	request, err := http.NewRequestWithContext(s.ctx, http.MethodGet, s.url+"/api/workflows/a/streams/out", nil)
	s.check(err)
	request.Header.Set("Last-Event-ID", "1")
	response, err := http.DefaultClient.Do(request)
	s.check(err)
	body, err := io.ReadAll(response.Body)
	s.check(err)
	s.check(response.Body.Close())
	s.equal("content type", response.Header.Get("Content-Type"), "text/event-stream")
	s.contains(string(body), "id: 2\ndata: {", `"payload":"second"`, "}\n\n", "event: end\ndata: {\"status\":\"failed\"}\n\n")
	s.equal("chunks", strings.Count(string(body), "id: "), 1)
	s.answers(http.MethodGet, "/workflows/nobody/streams/out", "", 404, map[string]any{"reason": "instance_not_found"})
	s.answers(http.MethodGet, "/workflows/a/streams/out?after=-1", "", 422, map[string]any{"reason": "validation_failed"})
}
