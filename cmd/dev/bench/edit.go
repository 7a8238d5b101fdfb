package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/reprise-engine/reprise/cmd/dev/harness"
	"github.com/reprise-engine/reprise/sdk/client"
)

// editedSource is the workflow that `reprise init` writes, with its sleep. The first three gaps make its kinds, and the last is the edit.
const editedSource = `package main

import (
	"context"
	"strconv"
	"time"

	"github.com/reprise-engine/reprise/sdk/workflow"
	%s
)

func main() { %s }

var greet = workflow.%s("greet", func(context.Context, string) (string, error) {
	return strconv.FormatUint(%s, 10), nil
})

func init() {
	workflow.Register("hello", func(ctx context.Context, name string) (string, error) {
		if err := workflow.Sleep(ctx, 100*time.Millisecond); err != nil {
			return "", err
		}
		return greet.Run(ctx, name)
	})
}
`

type editedKind struct{ name, imports, main, activity string }

var (
	smallProject  = editedKind{"small", "", "", "Activity"}
	httpProject   = editedKind{"with net/http", `"net/http"`, `http.Get("")`, "Activity"}
	nativeProject = editedKind{"with a native activity", `"github.com/reprise-engine/reprise/sdk/worker"`, "worker.Main()", "NativeActivity"}
)

// editedProject is a project of one binary's making, since each has its own SDK.
type editedProject struct {
	editedKind
	program, dir string
}

// editCost is from a save to the answer of the new code.
type editCost struct{ elapsed, processor time.Duration }

// measureEdits compares `reprise dev` with `reprise run` after an edit, which is the baseline's if there is one.
func measureEdits(ctx context.Context, s *site) (*report, error) {
	r := &report{}
	r.line("from a save to the answer\trun, ms\tits CPU\tdev, ms\tits CPU")
	// The baseline may be from before native activities.
	for _, kinds := range [][2]editedKind{{smallProject, smallProject}, {httpProject, httpProject}, {smallProject, nativeProject}} {
		run, dev, err := s.compareEdits(ctx, kinds[0], kinds[1])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", kinds[1].name, err)
		}
		r.line("%s\t%.0f\t%.0f\t%.0f\t%.0f", kinds[1].name, ms(run.elapsed), ms(run.processor), ms(dev.elapsed), ms(dev.processor))
		if kinds[1] == smallProject && s.baseline != "" {
			r.atMost("A save under dev ÷ the baseline's run after an edit", float64(dev.elapsed)/float64(run.elapsed), 0.5)
		}
	}
	return r, nil
}

func (s *site) compareEdits(ctx context.Context, ofRun, ofDev editedKind) (run, dev editCost, err error) {
	rerun, runErr := s.newEditedProject(ctx, cmp.Or(s.baseline, s.reprise), ofRun)
	watched, devErr := s.newEditedProject(ctx, s.reprise, ofDev)
	if err := errors.Join(runErr, devErr); err != nil {
		return run, dev, err
	}
	session, err := watched.startDev(ctx)
	if err != nil {
		return run, dev, err
	}
	defer func() { err = errors.Join(err, session.Stop()) }()
	costs, err := alternate(s.rounds, func(which int) (editCost, error) {
		if which == 0 {
			return rerun.editAndRun(ctx)
		}
		return session.editAndAsk(ctx)
	})
	if err != nil {
		return run, dev, err
	}
	return medianCost(costs[0]), medianCost(costs[1]), nil
}

func medianCost(costs []editCost) editCost {
	var elapsed, processor []time.Duration
	for _, c := range costs {
		elapsed, processor = append(elapsed, c.elapsed), append(processor, c.processor)
	}
	return editCost{median(elapsed), median(processor)}
}

func (s *site) newEditedProject(ctx context.Context, program string, kind editedKind) (p editedProject, err error) {
	p = editedProject{editedKind: kind, program: program, dir: filepath.Join(s.dir, rand.Text())}
	if _, err = harness.Output(harness.Command(ctx, program, "init", p.dir)); err == nil {
		_, err = p.edit()
	}
	return p, err
}

// edit gives the project an answer that no cache has seen. It is a number, which is in the module's
// code: a string of the same length would change only its data, and leave nothing to compile.
func (p editedProject) edit() (answer string, _ error) {
	answer = strconv.FormatInt(time.Now().UnixNano(), 10)
	source := fmt.Appendf(nil, editedSource, p.imports, p.main, p.activity, answer)
	return answer, os.WriteFile(filepath.Join(p.dir, "main.go"), source, 0o600)
}

func (p editedProject) data() string { return filepath.Join(p.dir, ".reprise") }

func (p editedProject) editAndRun(ctx context.Context) (editCost, error) {
	began := time.Now()
	answer, err := p.edit()
	if err != nil {
		return editCost{}, err
	}
	cmd := harness.Command(ctx, p.program, "run", p.dir, "--data", p.data())
	if out, err := harness.Output(cmd); err != nil || !strings.Contains(string(out), answer) {
		return editCost{}, errors.Join(fmt.Errorf("run printed %q, and not the new answer", out), err)
	}
	return editCost{time.Since(began), cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()}, nil
}

type devSession struct {
	editedProject
	*harness.Process
	client *client.Client
}

func (p editedProject) startDev(ctx context.Context) (d devSession, err error) {
	d.editedProject = p
	cmd := harness.Command(context.WithoutCancel(ctx), p.program, "dev", p.dir, "--data", p.data(), "--listen", "127.0.0.1:0")
	if d.Process, err = harness.Start(cmd); err != nil {
		return d, err
	}
	address, err := d.await(ctx, 0, `http://\S+\n`)
	if err == nil {
		d.client, err = client.New(client.Config{Server: strings.TrimSpace(address), RetryFor: -1})
	}
	if err != nil {
		_ = d.Stop() // The first error says more.
	}
	return d, err
}

// await returns the first match in what dev prints from an offset on.
func (d devSession) await(ctx context.Context, from int, pattern string) (string, error) {
	wanted := regexp.MustCompile(pattern)
	for ; ctx.Err() == nil; time.Sleep(2 * time.Millisecond) {
		log := d.Stderr.String()[from:]
		select {
		case <-d.Exited:
			return "", fmt.Errorf("dev has ended:\n%s", log)
		default:
		}
		if strings.Contains(log, "error: ") {
			return "", fmt.Errorf("dev has failed:\n%s", log)
		}
		if match := wanted.FindString(log); match != "" {
			return match, nil
		}
	}
	return "", ctx.Err()
}

func (d devSession) editAndAsk(ctx context.Context) (editCost, error) {
	pid, printed := d.Cmd.Process.Pid, len(d.Stderr.String())
	began, spent := time.Now(), processorTime(pid)
	want, err := d.edit()
	if err == nil {
		_, err = d.await(ctx, printed, "Deployed")
	}
	var got string
	if err == nil {
		_, err = d.client.Execute(ctx, "hello", "", &got)
	}
	if err == nil && got != want {
		err = fmt.Errorf("the answer is %q, and not the new one", got)
	}
	elapsed := time.Since(began)
	// What dev does after the answer counts as its work, and must not slow the next run.
	time.Sleep(time.Second)
	return editCost{elapsed, processorTime(pid) - spent}, err
}
