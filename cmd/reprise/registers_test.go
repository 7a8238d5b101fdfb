//go:build unix

package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/reprise-engine/reprise/sdk/client"
)

const registerCount, registerCallers = 3, 6

// registerCall is a swap, a set or a read. Each write has a value of its own.
type registerCall struct {
	id, verb string
	value    int
}

var registerModel = porcupine.Model{
	Partition: func(calls []porcupine.Operation) (byID [][]porcupine.Operation) {
		for i := range registerCount {
			byID = append(byID, slices.DeleteFunc(slices.Clone(calls), func(o porcupine.Operation) bool { return o.Input.(registerCall).id != registerID(i) }))
		}
		return byID
	},
	Init: func() any { return 0 },
	Step: func(state, input, output any) (bool, any) {
		call := input.(registerCall)
		if call.verb == "read" {
			return output == state, state
		}
		return call.verb == "set" || output == state, call.value
	},
}

func registerID(i int) string { return fmt.Sprint("register-", i) }

// useRegisters has callers share some registers. The function that it returns stops them, and checks what they were told.
// The client repeats a call until it is answered, so one that is lost or acts twice shows in a later answer.
func useRegisters(ctx context.Context, t *testing.T, c *client.Client) (check func()) {
	for i := range registerCount {
		_, err := c.Start(ctx, "register", 0, client.ID(registerID(i)))
		must(t, err)
	}
	var callers sync.WaitGroup
	var enough atomic.Bool
	var values atomic.Int64
	began, records := time.Now(), make([][]porcupine.Operation, registerCallers)
	for caller := range records {
		callers.Go(func() {
			for ; !enough.Load(); time.Sleep(rand.N(80 * time.Millisecond)) {
				call := registerCall{registerID(rand.N(registerCount)), []string{"swap", "swap", "set", "read", "read"}[rand.N(5)], int(values.Add(1))}
				sent := time.Since(began)
				answer, err := call.send(ctx, c)
				if err != nil {
					t.Errorf("%+v: %v", call, err)
					return
				}
				records[caller] = append(records[caller], porcupine.Operation{ClientId: caller, Input: call, Call: int64(sent), Output: answer, Return: int64(time.Since(began))})
			}
		})
	}
	return func() {
		enough.Store(true)
		callers.Wait()
		if !t.Failed() {
			checkLinearizable(t, slices.Concat(records...))
		}
	}
}

func (call registerCall) send(ctx context.Context, c *client.Client) (answer int, err error) {
	switch w := c.Workflow(call.id); call.verb {
	case "swap":
		err = w.Update(ctx, "swap", call.value, &answer)
	case "set":
		err = w.Signal(ctx, "set", call.value)
	default:
		err = w.Query(ctx, "value", nil, &answer)
	}
	return answer, err
}

func checkLinearizable(t *testing.T, calls []porcupine.Operation) {
	t.Logf("%d calls on the registers", len(calls))
	if result := porcupine.CheckOperationsTimeout(registerModel, calls, patience); result != porcupine.Ok {
		slices.SortFunc(calls, func(a, b porcupine.Operation) int { return int(a.Call - b.Call) })
		t.Fatalf("the check of linearizability gives %s for:\n%+v", result, calls)
	}
	// The same record must fail once its last read is stale, or it is too thin to show anything.
	for _, call := range slices.Backward(calls) {
		if call.Input.(registerCall).verb == "read" {
			call.Output = 0
			if porcupine.CheckOperationsTimeout(registerModel, append(calls, call), patience) != porcupine.Illegal {
				t.Error("a stale read has passed")
			}
			return
		}
	}
	t.Error("there was no read")
}
