package rpc_test

import (
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/plugins/rpc"
	"github.com/reprise-engine/reprise/plugins/store"
)

func TestRedact(t *testing.T) {
	for _, c := range []struct{ url, text, want string }{
		{"db://me:p%40ss+w@db/x", "p%40ss+w, p@ss+w and me", "xxxxx, xxxxx and me"},
		{"db://me:un/esc@ped?#%@db", "parse db://me:un/esc@ped?#%@db", "parse db://me:xxxxx@db"},
		{"db://me:hunter2@tcp(db:3306)/x", "hunter2", "xxxxx"},
		{"db://db/x?user=me@home&password=a%20b+c", "a b c at me@home", "xxxxx at me@home"},
		{"db://:a%22bc@db", `"a\"bc"`, `"xxxxx"`},
		{"db://me:a@db", "bad db://me:a@db", "bad db://me:xxxxx@db"},
	} {
		if got := rpc.Redact(c.text, c.url); got != c.want || !rpc.HasPassword(c.url) {
			t.Errorf("%s: got %q, want %q", c.url, got, c.want)
		}
	}
	for _, url := range []string{"sqlite:a:b@c.db", "db://me@db:5432/x", "db://db:5432/x?user=me@home", "db://me:@db", "memory"} {
		if rpc.HasPassword(url) {
			t.Errorf("%s was taken to hold a password", url)
		}
	}
}

func TestPasswordThatIsAnOrdinaryWordDoesNotShowByItsAbsence(t *testing.T) {
	for password, want := range map[string]string{
		"reprise":  "user reprise, check the password in db://reprise:xxxxx@db",
		"password": "user reprise, check the password in db://reprise:xxxxx@db",
		"check":    "user reprise, xxxxx the password in db://reprise:xxxxx@db",
	} {
		url := "db://reprise:" + password + "@db"
		if got := rpc.Redact("user reprise, check the password in "+url, url); got != want {
			t.Errorf("%s: got %q", password, got)
		}
	}
}

func TestPasswordIsBlankedInErrorsAndLogs(t *testing.T) {
	p, log := logged(self("probe", "db://me:hunter2@db"))
	s := launch(t, p)
	_, readErr := s.Workflows(t.Context(), store.WorkflowQuery{ID: "blab"})
	_, commitErr := s.Commit(t.Context(), []store.Change{{Namespace: "blab"}})
	for _, err := range []error{readErr, commitErr} {
		if err == nil || err.Error() != "cannot reach db://me:xxxxx@db" {
			t.Errorf("got %v", err)
		}
	}
	log.await(t, "printed db://me:")
	log.await(t, "logged db://me:")
	if strings.Contains(log.String(), "hunter2") {
		t.Errorf("logged:\n%s", log)
	}
}

func TestPluginInheritsNoSettingsOrPasswords(t *testing.T) {
	t.Setenv("REPRISE_TOKEN", "hunter2")
	t.Setenv("DATABASE_URL", "db://me:hunter2@db")
	t.Setenv("PLAIN_URL", "db://me@db")
	started := string(report(t, launch(t, self("probe", ""))).Data)
	if leaked, kept := strings.Contains(started, "hunter2"), strings.Contains(started, "PLAIN_URL=db://me@db"); leaked || !kept {
		t.Errorf("the password was passed on: %v; the plain URL: %v", leaked, kept)
	}
}
