package examples_test

import (
	"encoding/json"
	"fmt"
	"iter"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/sdk/client"
)

func TestFanoutRunsAThousandChildren(t *testing.T) {
	if got := strings.TrimSpace(string(reprise(t, "run", "./fanout", "--data", newData(t)))); got != "78498" {
		t.Errorf("got %s primes below a million, want 78498", got)
	}
}

type turn struct{ Role, Content string }

func TestAgentFinishesWithItsStandIn(t *testing.T) {
	var got []turn
	must(t, json.Unmarshal(reprise(t, "run", "./agent", "--data", newData(t)), &got))
	const question = "What is a durable workflow?"
	if want := []turn{{"user", question}, {"assistant", "I am only a stand-in. You said: " + question}}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// chatServer streams a reply in two pieces, and holds the second back until
// release is closed. The reply says how many messages the request had.
func chatServer(t *testing.T, release <-chan struct{}) *httptest.Server {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var chat struct {
			Model    string
			Messages []turn
			Stream   bool
		}
		err := json.NewDecoder(r.Body).Decode(&chat)
		if err != nil || r.URL.Path != "/v1/chat/completions" || r.Header.Get("Authorization") != "Bearer k" || chat.Model != "m" || !chat.Stream {
			http.Error(w, fmt.Sprint("an unexpected request: ", r.URL, r.Header, chat, err), http.StatusBadRequest)
			return
		}
		first, second := "seen ", fmt.Sprint(len(chat.Messages))
		if action, ok := strings.CutPrefix(chat.Messages[len(chat.Messages)-1].Content, "do "); ok {
			first, second = "ACTION: ", action
		}
		const event = `data: {"choices":[{"delta":{"content":%q}}]}` + "\n\n"
		_, _ = fmt.Fprintf(w, ": hello\n\n"+event+event, "", first)
		_ = http.NewResponseController(w).Flush()
		select {
		case <-release:
			_, _ = fmt.Fprintf(w, event+"data: {\"choices\":[]}\n\ndata: [DONE]\n\n", second)
		case <-t.Context().Done():
		}
	}))
	t.Cleanup(server.Close)
	return server
}

func startAgent(t *testing.T, model *httptest.Server) *client.Workflow {
	t.Helper()
	address := serve(t).Address
	c, err := client.New(client.Config{Server: address})
	must(t, err)
	must(t, c.SetSecret(t.Context(), "MODEL_KEY", []byte("k")))
	reprise(t, "deploy", "./agent", "--server", address, "--allow-http", model.Listener.Addr().String(),
		"--env", "MODEL_URL="+model.URL+"/v1", "--env", "MODEL=m", "--secret", "MODEL_KEY")
	chat, err := c.Start(t.Context(), "agent", map[string]int{"idle_seconds": 3600})
	must(t, err)
	return c.Workflow(chat.ID)
}

func TestAgentConversation(t *testing.T) {
	ctx, release := t.Context(), make(chan struct{})
	chat := startAgent(t, chatServer(t, release))
	first, err := chat.Describe(ctx)
	must(t, err)

	next, stop := iter.Pull2(chat.Follow(ctx, "reply", 0))
	defer stop()
	hear := func(pieces ...string) {
		t.Helper()
		for _, want := range pieces {
			if chunk, err, _ := next(); err != nil || string(chunk.Payload) != `"`+want+`"` {
				t.Fatalf("the stream gave %s and %v, want %q", chunk.Payload, err, want)
			}
		}
	}
	send := func(payload any) {
		t.Helper()
		_, err := chat.Send(ctx, "user", payload)
		must(t, err)
	}
	var want []turn
	// say also notes the turns of a reply that is not an action.
	say := func(text string) (seen string) {
		t.Helper()
		send(text)
		seen = fmt.Sprint(len(want) + 2)
		want = append(want, turn{"user", text}, turn{"assistant", "seen " + seen})
		return seen
	}

	// The first piece arrives while the model is still answering.
	seen := say("hello")
	hear("seen ")
	close(release)
	hear(seen)

	if err := chat.Update(ctx, "approve", true, nil); err == nil || !strings.Contains(err.Error(), "no action is waiting") {
		t.Fatalf("an approval of nothing gave %v", err)
	}
	for _, c := range []struct {
		approve bool
		outcome string
	}{{true, "Done: it"}, {false, "Not approved: it"}} {
		send("do it")
		hear("ACTION: ", "it")
		want = append(want, turn{"user", "do it"}, turn{"assistant", "ACTION: it"})
		// The stream ends a moment before the workflow has the reply.
		for got := []turn{}; len(got) < len(want); {
			must(t, chat.Query(ctx, "transcript", nil, &got))
		}
		var action string
		if must(t, chat.Update(ctx, "approve", c.approve, &action)); action != "it" {
			t.Fatalf("the decision was on %q", action)
		}
		want = append(want, turn{"system", c.outcome})
	}

	// More than one run takes, and all pending at once. The number does not decode.
	send(42)
	var pieces []string
	for i := range 12 {
		pieces = append(pieces, "seen ", say(fmt.Sprint("message ", i)))
	}
	send("bye")
	hear(pieces...)

	var result, queried []turn
	must(t, chat.Result(ctx, &result))
	must(t, chat.Query(ctx, "transcript", nil, &queried))
	if !slices.Equal(result, want) || !slices.Equal(queried, want) {
		t.Errorf("the result is\n%q\nand the query gave\n%q\nwant\n%q", result, queried, want)
	}
	if last, err := chat.Describe(ctx); err != nil || last.RunID == first.RunID {
		t.Errorf("the conversation did not continue as new: %+v, %v", last, err)
	}
}
