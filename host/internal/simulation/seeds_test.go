package simulation

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"time"

	_ "github.com/reprise-engine/reprise/cmd/dev/uncached" // The seeds run in a program that is built here.
)

const usualSeeds = 300

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed")
	seedCount = flag.Uint64("seeds", usualSeeds, "how many seeds to run")
	showTrace = flag.Bool("trace-calls", false, "print all that happens")

	// setSeed is set only in the program that is built on the seeded runtime.
	setSeed func(uint64)
	scratch string
)

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "reprise-simulation"); err != nil {
		panic(err)
	}
	// The programs share what they compile.
	if os.Getenv(compileCacheVariable) == "" {
		_ = os.Setenv(compileCacheVariable, scratch)
	}
	status := m.Run()
	_ = os.RemoveAll(scratch)
	os.Exit(status)
}

// outcome is what a program printed for some seeds. It stops at the first that fails.
type outcome struct {
	output string
	failed bool
}

var (
	seedBegun  = regexp.MustCompile(`(?m)^seed (\d+):`)
	seedLines  = regexp.MustCompile(`(?m)^seed \d+: .*\n`)
	tallyLines = regexp.MustCompile(`(?m)^tally: (\d+) (.*)\n`)
)

func runSeeds(t *testing.T, program string, first, count uint64, env ...string) outcome {
	ctx, kill := context.WithCancel(t.Context())
	defer kill()
	cmd := exec.CommandContext(ctx, program, "-test.run=^TestSeeds$",
		fmt.Sprint("-seed=", first), fmt.Sprint("-seeds=", count), fmt.Sprint("-trace-calls=", *showTrace))
	cmd.Env = append(append(os.Environ(), env...), "GOMAXPROCS=1")
	out := &progress{}
	out.silence = time.AfterFunc(longestSilence, kill)
	defer out.silence.Stop()
	cmd.Stdout, cmd.Stderr = out, out
	if err := cmd.Run(); err != nil {
		return outcome{out.text.String() + err.Error(), true}
	}
	return outcome{out.text.String(), false}
}

// longestSilence only ends a seed that spins, since nothing within its program can.
const longestSilence = 5 * time.Minute

type progress struct {
	text    strings.Builder
	silence *time.Timer
}

func (p *progress) Write(text []byte) (int, error) {
	p.silence.Reset(longestSilence)
	return p.text.Write(text)
}

func (o outcome) complaint() string {
	return tallyLines.ReplaceAllString(seedLines.ReplaceAllString(o.output, ""), "")
}

func (o outcome) lastSeed() string {
	if begun := seedBegun.FindAllStringSubmatch(o.output, -1); len(begun) > 0 {
		return begun[len(begun)-1][1]
	}
	return "none"
}

func TestSeeds(t *testing.T) {
	if setSeed != nil {
		simulateSeeds(t)
		return
	}
	program := prepare(t)
	outcomes := make([]outcome, min(uint64(runtime.GOMAXPROCS(0)), *seedCount))
	bound := func(shard int) uint64 { return *firstSeed + *seedCount*uint64(shard)/uint64(len(outcomes)) }
	var running sync.WaitGroup
	for i := range outcomes {
		running.Go(func() { outcomes[i] = runSeeds(t, program, bound(i), bound(i+1)-bound(i)) })
	}
	running.Wait()

	tally := map[string]int{}
	for i, o := range outcomes {
		if *showTrace {
			t.Log(o.output)
		}
		if o.failed || o.lastSeed() != fmt.Sprint(bound(i+1)-1) {
			t.Errorf("%s\nseed %[2]s has failed. To see it again:\n\tgo test ./host/internal/simulation -v -run TestSeeds -seed %[2]s -seeds 1 -trace-calls",
				o.complaint(), o.lastSeed())
		}
		for _, line := range tallyLines.FindAllStringSubmatch(o.output, -1) {
			count, _ := strconv.Atoi(line[1]) // It is digits.
			tally[line[2]] += count
		}
	}
	if t.Log(tally); !t.Failed() && *seedCount >= usualSeeds {
		requireAllHasHappened(t, tally)
	}
}

// requireAllHasHappened fails for a fault that never struck, and for a type of event that no workload led to.
func requireAllHasHappened(t *testing.T, tally map[string]int) {
	all := []string{ranAhead, serviceCalled, verifiedMeanwhile, backlogged}
	for _, worst := range worstRates {
		all = append(all, string(worst.fault))
	}
	for _, file := range []string{"types.go", "workers.go"} {
		source, err := os.ReadFile("../../../wasm/history/" + file)
		must(t, err)
		for _, declared := range regexp.MustCompile(`Type = "(\w+)"`).FindAllStringSubmatch(string(source), -1) {
			all = append(all, declared[1])
		}
	}
	if missing := slices.DeleteFunc(all, func(name string) bool { return tally[name] > 0 }); len(missing) > 0 {
		t.Errorf("no seed had any of %q", missing)
	}
}

// Each line ends in a digest of every call to the store, the broker and the hosts, with its time and outcome.
func TestASeedRunsTheSameAloneAsAfterOthers(t *testing.T) {
	const count = 24
	program := prepare(t)
	all := seedLines.FindAllString(runSeeds(t, program, *firstSeed, count).output, -1)
	if len(all) != count {
		t.Fatalf("got %q", all)
	}
	for _, from := range []uint64{count / 3, count - 1} {
		if again := seedLines.FindAllString(runSeeds(t, program, *firstSeed+from, count-from).output, -1); !slices.Equal(again, all[from:]) {
			t.Errorf("got %q, and before %q", again, all[from:])
		}
	}
}
