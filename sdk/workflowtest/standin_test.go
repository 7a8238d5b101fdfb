package workflowtest_test

import (
	"strings"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/sdk/workflowtest"
)

// failedTest is a recorder that counts as failed.
type failedTest struct{ *recorder }

func (failedTest) Failed() bool { return true }

func TestFailedTestNamesTheStandInsThatWereNeverCalled(t *testing.T) {
	r := &recorder{}
	t.Run("trial", func(t *testing.T) {
		r.TB = t
		env := workflowtest.New(failedTest{r}, ".")
		for _, name := range []string{"remind", "chrage"} {
			workflowtest.StandIn(env, name, func(*workflowtest.Attempt, string) (bool, error) { return true, nil })
		}
		env.Start("trial", "ada")
		env.Advance(24 * time.Hour)
	})
	contains(t, &r.text, `the stand-in for "chrage" was never called`)
	equal(t, strings.Contains(r.text.String(), `"remind" was never`), false)
}
