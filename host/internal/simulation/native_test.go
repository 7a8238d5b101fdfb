package simulation

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"

	"github.com/reprise-engine/reprise/sdk/api"
	"github.com/reprise-engine/reprise/wasm/abi"
)

// employNative keeps a process running that serves the guest's native activity through the exchange.
func (w *world) employNative(id string) {
	for w.ctx.Err() == nil {
		k := &worker{world: w, id: id}
		k.token = k.post("/register", object{
			"runtime": "go", "supported_activity_types": []string{"carry"}, "native_workflow_types": []string{"script"},
		}).Token
		for range 2 {
			w.running.Go(k.exchange)
		}
		for !k.gone && w.sleep(300*time.Millisecond) && !w.strikes(workerReplaced) {
		}
	}
}

func (k *worker) exchange() {
	var outcomes []api.Outcome
	for k.ctx.Err() == nil {
		reply := k.post("/activity-tasks/exchange", object{
			"poll_request_id": fmt.Sprint(rand.Uint64()), "room": oneOf(1, 4, 16), "outcomes": outcomes,
			"timeout_seconds": oneOf(2, 20), "lease_seconds": oneOf(30, 3),
		})
		if reply.status != http.StatusOK || reply.Poll == "stale_worker_registration" || (len(reply.Tasks) > 0 && k.strikes(workerDies)) {
			k.gone = true
			return
		}
		var next []api.Outcome
		for i, receipt := range reply.Outcomes {
			if receipt.Status == api.OutcomePending {
				next = append(next, outcomes[i])
			}
		}
		for _, task := range reply.Tasks {
			next = append(next, k.carry(task))
		}
		outcomes = next
		k.sleep(randomly(0, oneOf(time.Millisecond, 400*time.Millisecond)))
	}
}

// carry does what the guest's activity of that name would.
func (k *worker) carry(task api.ExchangedTask) api.Outcome {
	k.checkGranted(task.ID)
	var jobs [1]struct {
		Name, Emit string
		Fails      int64
	}
	err := json.Unmarshal(task.Arguments, &jobs)
	job, outcome := jobs[0], api.Outcome{TaskID: task.ID, AttemptID: task.AttemptID, Emitted: jobs[0].Emit != ""}
	if job.Emit != "" {
		emitted := k.post("/activity-tasks/"+task.ID+"/emit", object{
			"activity_attempt_id": task.AttemptID, "stream": "out", "chunk": job.Emit, "request_id": fmt.Sprint(rand.Uint64()),
		})
		if emitted.status != http.StatusOK {
			err = errors.New("the chunk was refused")
		}
	}
	if err != nil || task.Attempt <= job.Fails {
		outcome.Error = &abi.Error{Message: fmt.Sprint("not yet: ", err)}
	} else {
		outcome.Result, _ = json.Marshal(job.Name) // It is text.
	}
	return outcome
}

// changeKinds upgrades a run to and fro between an edition whose activity is native and one that has it in the sandbox.
func changeKinds(u *user) {
	var script, words []string
	for range between(3, 6) {
		word := u.token()
		script, words = append(script, fmt.Sprintf("carry %s emit=%[1]s fails=%d", word, oneOf(0, 0, 2))), append(words, word)
	}
	w := u.run(u.id, strings.Join(script, "; ")+"; wait go")
	for i := range between(0, 3) {
		u.think()
		u.upgrade(w, 2-i%2)
	}
	u.signal(w, "go", "go")
	u.endsWith(w, append(words, "go")...)
	seen := map[string]bool{}
	for chunk, err := range w.Follow(u.ctx, "out", 0) {
		u.check(err)
		try := fmt.Sprint(chunk.Step, " ", chunk.Attempt)
		u.require(!seen[try], "step and attempt %s have two chunks", try)
		seen[try] = true
	}
	u.require(len(seen) >= len(words), "there are %d chunks for %d steps", len(seen), len(words))
}
