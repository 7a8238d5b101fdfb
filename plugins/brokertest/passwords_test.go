package brokertest_test

import (
	"errors"
	"log/slog"
	"net/url"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/testdb"
	"github.com/reprise-engine/reprise/plugins/broker"
)

// keepsSecret fails if text has the URL's password, escaped or not.
func keepsSecret(t *testing.T, address, text string) {
	t.Helper()
	password, _ := parse(t, address).User.Password()
	escaped := strings.TrimPrefix(url.UserPassword("", password).String(), ":")
	if password != "" && (strings.Contains(text, password) || strings.Contains(text, escaped)) {
		t.Errorf("the password is in %q", text)
	}
}

func TestWrongPasswordIsRefusedAndNotShown(t *testing.T) {
	onEach(t, programs, func(t *testing.T, kind testdb.Kind) {
		u := parse(t, testdb.NewDatabase(t, kind))
		u.User = url.UserPassword(u.User.Username(), "open/sesame")
		var log strings.Builder
		b, err := openPlugin(t.Context(), u.String(), slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug})))
		if err == nil {
			_ = b.Close()
			t.Fatal("a wrong password was accepted")
		}
		if errors.Is(err, broker.ErrUnavailable) || !strings.Contains(err.Error(), "refused") {
			t.Errorf("got %v, want a refusal", err)
		}
		keepsSecret(t, u.String(), err.Error()+log.String())
	})
}

func TestBadURLIsNotQuoted(t *testing.T) {
	onEach(t, programs, func(t *testing.T, kind testdb.Kind) {
		u := parse(t, testdb.NewDatabase(t, kind))
		for _, bad := range []string{
			"user:sesame%zz@HOST/0",
			"user:sesame/x@HOST/0",
			"user:sesame@HOSTx/0",
			"user:sesame@HOST/0?unknown=sesame",
			"user:sesame@[HOST/0",
			// Unescaped passwords that leave a URL that parses, with their start for its address.
			"HOST/sesame@HOST/0",
			"HOST?sesame@HOST/0",
			"HOST?client_name=sesame@HOST/0",
			"HOST#sesame@HOST/0",
		} {
			_, err := openDirectly(t.Context(), u.Scheme+"://"+strings.ReplaceAll(bad, "HOST", u.Host))
			if err == nil || !strings.Contains(err.Error(), "URL") || strings.Contains(err.Error(), "sesame") {
				t.Errorf("%s: got %v, want a complaint about the URL that does not quote it", bad, err)
			}
		}
	})
}
