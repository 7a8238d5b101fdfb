//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/reprise-engine/reprise/sdk/client"
)

// say sends a text to the workflow chat, starting it if need be.
func (sh shell) say(id, text string, flags ...string) (sent client.Sent) {
	sh.t.Helper()
	input, err := json.Marshal(text)
	must(sh.t, err)
	sh.typing(string(input)).run(append([]string{"send", id, "in", "--input", "-", "--or-start", "chat"}, flags...)...).decode(&sent)
	return sent
}

func TestQueryAnswersForOpenAndClosedRuns(t *testing.T) {
	t.Parallel()
	sh, id := connected(t), t.Name()
	first := sh.say(id, "one")
	sh.run("query", id, "last", "--input", "1").prints(`["one"]`)
	sh.run("query", id, "last", "--input", "2").exits(1, "there are only 1", "type too_few")
	sh.run("query", id, "last", "--input", `"x"`).exits(1, "int")
	sh.run("query", id, "lost").exits(1, `"lost"`)
	for _, text := range []string{"again", "two", "bye"} {
		sh.say(id, text)
	}
	sh.run("result", id, "--run", first.RunID).prints(`["one","two"]`)
	sh.run("query", id, "last", "--input", "1").prints(`["two"]`)
	sh.run("query", id, "last", "--input", "1", "--run", first.RunID).prints(`["one"]`)
	sh.run("describe", id).shows("Continued from", first.RunID)
	sh.run("describe", id, "--run", first.RunID).shows("Continued as", "(1 of 2)")
}

func TestUpdateOutcomes(t *testing.T) {
	t.Parallel()
	sh, id := connected(t), t.Name()
	add := func(input string, flags ...string) []string {
		return append([]string{"update", id, "add", "--input", input}, flags...)
	}
	sh.run("start", "chat", "--id", id).exits(0)
	for range 2 {
		sh.run(add(`"one"`, "--request-id", "u1")...).prints("1")
	}
	sh.run(add(`""`)...).exits(1, "was rejected", "say something")
	sh.run(add(`"fail"`)...).exits(1, "update failed", "as you wish", "type asked")
	sh.run(add(`"fail"`, "--wait-for", "accepted", "--request-id", "u2")...).prints(`{"update_id":"u2"}`)

	waiter := sh.start(add(`"wait"`)...)
	waiter.await("the handler runs", func() bool { return strings.Contains(sh.run("describe", id).stdout, "the handler of update add") })
	sh.run("signal", id, "go", "--input", `"two"`).exits(0)
	waiter.wait().prints("2")

	var accepted map[string]string
	sh.run(add(`"wait"`, "--wait-for", "accepted")...).decode(&accepted)
	sh.run("signal", id, "go", "--input", `"three"`).exits(0)
	sh.run(add(`"wait"`, "--request-id", accepted["update_id"])...).prints("3")

	sh.run(add(`"panic"`)...).exits(1, "is blocked", "boom", "talk.go:")
	sh.run(add(`"four"`)...).exits(1, "blocked")
}

func TestSendAndMessages(t *testing.T) {
	t.Parallel()
	sh, id := connected(t), t.Name()
	sh.run("messages", id, "--json").prints("[]")
	sh.run("send", id, "in", "--input", `"early"`).exits(1, id)
	labels := []string{"--key", "k", "--correlation-id", "c", "--channel", "mail", "--metadata", `{"a": "b"}`, "--start-input", `["zero"]`}
	first, again := sh.say(id, "one", labels...), sh.say(id, "one", labels...)
	if !first.Started || first.Duplicate || first.Position != 1 || !again.Duplicate || again.MessageID != first.MessageID {
		t.Errorf("the receipts are %+v and %+v", first, again)
	}
	sh.run("send", id, "in", "--input", `"other"`, "--key", "k").exits(1, `"k"`)
	sh.run("send", id, "in", "--input", `"other"`, "--key", "").exits(1, "blank")
	sh.run("query", id, "last", "--input", "2").prints(`["zero","one"]`)
	sh.say(id, "late", "--expires-at", "2001-01-01T00:00:00+02:00")
	sh.run("send", id, "files", "--reference", "s3://a/b").shows(`"position":1`)

	var messages []client.Message
	sh.run("messages", id, "--json").decode(&messages)
	var got []string
	for _, m := range messages {
		got = append(got, strings.Join([]string{m.Direction, m.Stream, m.State, string(m.Payload), m.Key + m.CorrelationID + m.Channel + m.Reference + string(m.Metadata)}, " "))
	}
	want := []string{`inbound in consumed "one" kcmail{"a":"b"}`, `outbound out sent "one" `, `inbound in expired "late" `, `inbound files pending null s3://a/b`}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	sh.run("messages", id).shows("DIRECTION", "consumed", `"one"`, "reference s3://a/b")
	sh.run("describe", id).shows("a message on in")
}

func TestSignalOrStart(t *testing.T) {
	t.Parallel()
	sh, id := connected(t), t.Name()
	for _, text := range []string{`"first run"`, `"second run"`} {
		sh.run("signal", id, "go", "--input", text, "--or-start", "await").prints("")
		sh.run("result", id).prints(text)
	}
}

// chunksOf returns "OFFSET ATTEMPT PAYLOAD" for each line that follow printed.
func chunksOf(o outcome) (chunks []string) {
	o.t.Helper()
	for line := range strings.Lines(o.exits(0).stdout) {
		var chunk map[string]json.RawMessage
		must(o.t, json.Unmarshal([]byte(line), &chunk))
		chunks = append(chunks, fmt.Sprintf("%s %s %s", chunk["offset"], chunk["attempt"], chunk["payload"]))
	}
	return chunks
}

func TestFollowShowsAttemptsAndResumes(t *testing.T) {
	t.Parallel()
	sh, id := connected(t), t.Name()
	sh.run("follow", id, "out").exits(1, id)
	sh.run("start", "speak", "--id", id).exits(0)
	want := []string{`1 1 "Hel"`, `2 2 "Hel"`}
	for after := range 3 {
		if got := chunksOf(sh.run("follow", id, "out", "--after", fmt.Sprint(after))); !slices.Equal(got, want[after:]) {
			t.Errorf("after %d: got %q", after, got)
		}
	}
}

func TestWaitersOutlastAKillAndSaySo(t *testing.T) {
	t.Parallel()
	data := newData(t)
	server, sh := newShell(t).serve(data)
	sh.run("deploy", guest).exits(0)
	starter := sh.start("start", "chat", "--id", "a", "--wait")
	starter.awaitLog("Waiting for chat")
	follower := sh.start("follow", "a", "out")
	sh.say("a", "one")
	follower.await("the first chunk", func() bool { return strings.Contains(follower.stdout.String(), "one") })

	server.signal(syscall.SIGKILL)
	server.wait()
	starter.awaitLog("Waiting for the server to come back")
	follower.awaitLog("Waiting for the server to come back")
	sh.serve(data, "--listen", server.address())
	largest := strings.Repeat("x", 4<<20-len(`[""]`))
	sh.say("a", "again")
	sh.say("a", largest)
	sh.run("cancel", "a").exits(0)
	starter.wait().exits(1, "cancelled")
	if got := chunksOf(follower.wait()); !slices.Equal(got, []string{`1 0 "one"`, `2 0 "` + largest + `"`, `3 0 "cleaned up"`}) {
		t.Errorf("got %.40q", got)
	}
}

func TestLogsAndStack(t *testing.T) {
	t.Parallel()
	sh, id := connected(t), t.Name()
	sh.run("start", "chat", "--id", id).exits(0)
	sh.run("logs", id).prints("").exits(0, "logged nothing")
	sh.say(id, "one")
	sh.run("logs", id).shows("Z heard one\n")
	var log client.Log
	if sh.run("logs", id, "--json").decode(&log); len(log.Lines) != 1 || log.Lines[0].Text != "heard one" || log.Lines[0].Sequence == 0 || log.Lines[0].Time.IsZero() {
		t.Errorf("got %+v", log)
	}
	sh.run("stack", id).shows("main.chat", "talk.go:")
	sh.run("stack", id, "--json").shows(`{"stack":"`, "main.chat")
}
