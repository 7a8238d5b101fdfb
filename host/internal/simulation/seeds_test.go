package simulation

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed")
	seedCount = flag.Uint64("seeds", 300, "how many seeds to run")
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
	seedBegun = regexp.MustCompile(`(?m)^seed (\d+):`)
	seedLines = regexp.MustCompile(`(?m)^seed \d+: .*\n`)
)

func runSeeds(t *testing.T, program string, first, count uint64, env ...string) outcome {
	cmd := exec.CommandContext(t.Context(), program, "-test.run=^TestSeeds$",
		fmt.Sprint("-seed=", first), fmt.Sprint("-seeds=", count), fmt.Sprint("-trace-calls=", *showTrace))
	cmd.Env = append(append(os.Environ(), env...), "GOMAXPROCS=1")
	out, err := cmd.CombinedOutput()
	return outcome{string(out), err != nil}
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
	program := prepare(t, soundProgram)
	shards := min(uint64(runtime.GOMAXPROCS(0)), *seedCount)
	for i := range shards {
		from, to := *firstSeed+*seedCount*i/shards, *firstSeed+*seedCount*(i+1)/shards
		t.Run(fmt.Sprint(from, "-", to-1), func(t *testing.T) {
			t.Parallel()
			switch o := runSeeds(t, program, from, to-from); {
			case o.failed:
				t.Fatalf("%s\nseed %[2]s has failed. To see it again:\n\tgo test ./host/internal/simulation -v -run TestSeeds -seed %[2]s -seeds 1 -trace-calls",
					seedLines.ReplaceAllString(o.output, ""), o.lastSeed())
			case o.lastSeed() != fmt.Sprint(to-1):
				t.Fatalf("the last seed was %s", o.lastSeed())
			case *showTrace:
				t.Log(o.output)
			default:
				t.Log(strings.TrimSuffix(seedLines.ReplaceAllString(o.output, ""), "PASS\n"))
			}
		})
	}
}

// Each line ends in a digest of every call to the store, the broker and the hosts, with its time and outcome.
func TestASeedRunsTheSameAloneAsAfterOthers(t *testing.T) {
	const count = 24
	program := prepare(t, soundProgram)
	all := seedLines.FindAllString(runSeeds(t, program, *firstSeed, count).output, -1)
	if len(all) != count {
		t.Fatalf("got %q", all)
	}
	for _, from := range []uint64{count / 3, count - 1} {
		for i, line := range seedLines.FindAllString(runSeeds(t, program, *firstSeed+from, count-from).output, -1) {
			if want := all[int(from)+i]; line != want {
				t.Errorf("got %q, and before %q", line, want)
			}
		}
	}
}
