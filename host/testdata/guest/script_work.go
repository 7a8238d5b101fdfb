package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/reprise-engine/reprise/sdk/activity"
	"github.com/reprise-engine/reprise/sdk/workflow"
)

// job is for an activity that needs nothing of a service. It returns Name, or else the secret.
type job struct {
	Name, Emit, Secret string
	// Calls is a host that is sent the activity's key.
	Calls string
	// Fails is the number of attempts that do.
	Fails int
	Takes time.Duration
}

var (
	work = workflow.Activity("work", doJob)
	// carry is native in edition 1, and in the sandbox in any other.
	carry = func() workflow.ActivityRef[job, string] {
		if strings.HasSuffix(edition, "1") {
			return workflow.NativeActivity("carry", doJob)
		}
		return workflow.Activity("carry", doJob)
	}()
)

func doJob(ctx context.Context, j job) (string, error) {
	fmt.Println("began", activity.Key(ctx))
	if j.Emit != "" {
		if err := activity.Emit(ctx, "out", j.Emit); err != nil {
			return "", err
		}
	}
	if j.Calls != "" {
		if _, err := get(ctx, "http://"+j.Calls+"/"+activity.Key(ctx)); err != nil {
			return "", err
		}
	}
	select {
	case <-time.After(j.Takes):
	case <-ctx.Done():
		return "", ctx.Err()
	}
	switch {
	case activity.Attempt(ctx) <= j.Fails:
		return "", errors.New("not yet")
	case j.Secret != "":
		return activity.Secret(ctx, j.Secret)
	}
	return j.Name, nil
}

func init() {
	// work NAME and carry NAME do a job, and remote TYPE NAME runs on a worker. All are tried until they succeed.
	for _, ref := range []workflow.ActivityRef[job, string]{work, carry} {
		verbs[ref.Name()] = func(p *player, s statement) error {
			j := job{s.words[0], s.options["emit"], s.options["secret"], s.options["calls"], must(strconv.Atoi(cmp.Or(s.options["fails"], "0"))), duration(cmp.Or(s.options["takes"], "0"))}
			return p.note(ref.Run(p.ctx, j, persistently(s)...))
		}
	}
	verbs["remote"] = func(p *player, s statement) error {
		return p.note(workflow.RemoteActivity[string, string](s.words[0]).Run(p.ctx, s.words[1], persistently(s)...))
	}
	// nap DURATION fails if it is woken early.
	verbs["nap"] = func(p *player, s statement) error {
		began, length := time.Now(), duration(s.words[0])
		err := workflow.Sleep(p.ctx, length)
		if slept := time.Since(began); err == nil && slept < length {
			return fmt.Errorf("woken after %s of %s", slept, length)
		}
		return err
	}
	// dice fails unless the clock, chance and a patch give the code what they gave when it first ran.
	verbs["dice"] = func(p *player, _ statement) error {
		if _, err := workflow.SideEffect(func() bool { return workflow.Patched("dice") }); err != nil {
			return err
		}
		_, err := dice(p.ctx, 1)
		return err
	}
}

func persistently(s statement) []workflow.Option {
	pause := duration(cmp.Or(s.options["pause"], "100ms"))
	return []workflow.Option{
		workflow.MaxAttempts(-1), workflow.Backoff(pause, pause),
		workflow.AttemptTimeout(duration(cmp.Or(s.options["attempt"], "20s"))), workflow.TotalTimeout(duration(cmp.Or(s.options["total"], "0"))),
	}
}
