//go:build unix

package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/cmd/dev/testtools"
	"github.com/reprise-engine/reprise/sdk/client"
)

var rallyMessages = flag.Int("rally-messages", 1000, "how many messages two workflows exchange while the server is killed; the full check is 10000")

func TestMessagesArriveOnceAndInOrderAcrossKills(t *testing.T) {
	testtools.Long(t, "repeated kills under load")
	const kills = 10
	each := *rallyMessages / 2
	t.Logf("-crash-seed %d", *crashSeed)
	random := rand.New(rand.NewPCG(*crashSeed, 1))
	data := newData(t)
	server, sh := newShell(t).serve(data, "--lease", "1s")
	sh.run("deploy", guest).exits(0)
	sh.run("start", "rally", "--id", "a", "--input", fmt.Sprintf(`{"Peer":"b","First":1,"Balls":%d}`, 2*each)).exits(0)
	sh.run("start", "rally", "--id", "b", "--input", fmt.Sprintf(`{"Peer":"a","First":2,"Balls":%d}`, 2*each)).exits(0)

	// Each kill has a stretch of the exchange, which cannot run past it however slow this test is.
	stretch := (each - 1) / kills
	for i := range kills {
		sh.run("signal", "a", "allow", "--input", fmt.Sprint(2*(i+1)*stretch)).exits(0)
		target := i*stretch + 1 + random.IntN(stretch*9/10)
		server.await(fmt.Sprint("message ", target, " reaches b"), func() bool { return arrivedAtB(t, server.address()) >= target })
		time.Sleep(time.Duration(random.IntN(3000)) * time.Microsecond)
		server.kill()
		server.wait().exits(-1)
		server, sh = sh.serve(data, "--lease", "1s")
	}
	sh.run("signal", "a", "allow", "--input", fmt.Sprint(2*each)).exits(0)

	for _, id := range []string{"a", "b"} {
		sh.run("result", id).prints(fmt.Sprint(each))
	}
	for id, serves := range map[string]bool{"a": true, "b": false} {
		var messages []client.Message
		if sh.run("messages", id, "--json").decode(&messages); len(messages) != 2*each {
			t.Fatalf("%s has %d messages, want %d", id, len(messages), 2*each)
		}
		for i, m := range messages {
			want := fmt.Sprint("inbound consumed ", i+1)
			if (i%2 == 0) == serves {
				want = fmt.Sprint("outbound sent ", i+1)
			}
			if got := fmt.Sprintf("%s %s %s", m.Direction, m.State, m.Payload); got != want {
				t.Fatalf("%s lists %q, want %q", id, got, want)
			}
		}
	}
}

// arrivedAtB reads a count that the store keeps, so that watching does not load the run.
// It fails the test if either side has stopped early.
func arrivedAtB(t *testing.T, address string) int {
	var reply struct {
		Workflows []client.Run
		Stream    struct {
			Last int `json:"last_position"`
		}
	}
	for _, path := range []string{"/workflows", "/workflows/b/message-streams/ball"} {
		resp, err := http.Get("http://" + address + "/api" + path)
		must(t, err)
		must(t, json.NewDecoder(resp.Body).Decode(&reply))
		must(t, resp.Body.Close())
	}
	for _, run := range reply.Workflows {
		if run.Status != client.StatusRunning {
			newShell(t).run("result", run.WorkflowID, "--server", address).fatalf("the exchange stopped early")
		}
	}
	return reply.Stream.Last
}
