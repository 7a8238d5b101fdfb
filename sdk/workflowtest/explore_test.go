package workflowtest_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/sdk/workflowtest"
)

// As a child process, this test is a user's that has a bug to find.
func TestExplorationFindsABugThatItsSeedRepeats(t *testing.T) {
	t.Parallel()
	gathers := func(t *testing.T, env *workflowtest.Env) {
		workflowtest.StandIn(env, "remote", same)
		// Only some orders count as wrong, so that it takes a search to find one.
		if got := result(t, env.Start("gather", []string{"a", "b", "c", "d"})); strings.HasPrefix(got, "d") {
			t.Errorf("gathered %s", got)
		}
	}
	if os.Getenv(childVariable) != "" {
		workflowtest.Explore(t, ".", 100, gathers)
		return
	}
	gathers(t, workflowtest.New(t, "."))

	out := failingChild(t, "^"+t.Name()+"$")
	found := regexp.MustCompile(`(?s)(gathered \w+).*Repeat it with: (REPRISE_SEED=(\d+)) go test -run '(.*?)'`).FindStringSubmatch(out)
	if found == nil || strings.Count(out, "Repeat it") != 1 {
		t.Fatalf("want one failure, with its command:\n%s", out)
	}
	again := failingChild(t, found[4], found[2], "GOMAXPROCS=1")
	contains(t, again, found[1], "seed="+found[3]+" ", "-> activity remote #1 of gather-1")
}

func TestSeedDecidesAllThatAWorkflowSees(t *testing.T) {
	explore := func() (results []string) {
		workflowtest.Explore(t, ".", 4, func(t *testing.T, env *workflowtest.Env) {
			results = append(results, result(t, env.Start("parent", 4)))
		})
		return results
	}
	first, orders := explore(), map[string]bool{}
	equal(t, strings.Join(explore(), "\n"), strings.Join(first, "\n"))
	for _, told := range first {
		orders[strings.Join(regexp.MustCompile(`\d@`).FindAllString(told, -1), "")] = true
	}
	if len(orders) < 2 {
		t.Errorf("every seed gave the children's results in one order: %q", first)
	}
	t.Setenv("REPRISE_SEED", "3")
	equal(t, strings.Join(explore(), "\n"), first[2])
}

func TestMissingProgramIsExplained(t *testing.T) {
	t.Parallel()
	contains(t, failingChild(t, "^TestTrialEndsInACharge$", "REPRISE_BIN=", "PATH="), "put it on the PATH, or set REPRISE_BIN")
}
