package sqlurl

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestPostgresForms(t *testing.T) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "PG") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("PGPASSFILE", filepath.Join(t.TempDir(), "none"))
	for url, want := range map[string]string{
		"postgres://u:p@h/d?sslmode=disable":                         "u p h 5432 d plain",
		" PostgreSQL://u:p%40%2F%25+:@h:1/d%20b?sslmode=require\n":   "u p@/%+: h 1 d b tls",
		"postgres://u@cloud:p@[::1]/d?sslmode=verify-full":           "u@cloud p ::1 5432 d verified",
		"postgres://u:p@[::1]:2/d?ssl=true":                          "u p ::1 2 d tls",
		"postgres:///d?host=/run/pg&user=u&password=it's%20%5C":      `u it's \ /run/pg 5432 d plain`,
		"postgres://u:p@%2Frun%2Fpg:3/d":                             "u p /run/pg 3 d plain",
		"postgres://u:p@a,b:4/d?sslmode=disable":                     "u p a 5432 d plain, b 4",
		"postgres://u:p@h/d?sslmode=require&channel_binding=require": "u p h 5432 d tls",
		"postgres://u:p@h/d?sslrootcert=system":                      "u p h 5432 d verified",
	} {
		c, err := Postgres(url)
		if err != nil {
			t.Errorf("%s: %v", url, err)
			continue
		}
		security := "plain"
		if c.TLSConfig != nil {
			security = map[bool]string{true: "tls", false: "verified"}[c.TLSConfig.InsecureSkipVerify]
		}
		got := fmt.Sprintf("%s %s %s %d %s %s", c.User, c.Password, c.Host, c.Port, c.Database, security)
		for _, f := range c.Fallbacks {
			got += fmt.Sprintf(", %s %d", f.Host, f.Port)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", url, got, want)
		}
	}
}

func TestMySQLForms(t *testing.T) {
	for url, want := range map[string]string{
		"mysql://u:p@h/d": "u p tcp h:3306 d preferred",
		"mariadb://u:p%40%2F+@h:1/d?ssl-mode=DISABLED":     "u p@/+ tcp h:1 d plain",
		"mysql://u:p@[::1]/d?sslmode=require":              "u p tcp [::1]:3306 d required",
		"mysql://u:p@h/d?ssl-mode=VERIFY_CA":               "u p tcp h:3306 d authority",
		"mysql://u:p@h/d?sslMode=VERIFY_IDENTITY":          "u p tcp h:3306 d verified",
		"mysql://u:p@/d?socket=/run/my.sock":               "u p unix /run/my.sock d plain",
		"mysql://u:p@%2Frun%2Fmy.sock/d":                   "u p unix /run/my.sock d plain",
		"mysql://u:p@/#%@tcp(h)/d?tls=true&parseTime=true": "u p@/#% tcp h:3306 d verified",
		"mysql://u:p%40@tcp([::1]:2)/d?tls=skip-verify":    "u p@ tcp [::1]:2 d required",
		"mysql://u:p@unix(/run/my.sock)/d?charset=utf8mb4": "u p unix /run/my.sock d plain",
	} {
		c, err := MySQL(url)
		if err != nil {
			t.Errorf("%s: %v", url, err)
			continue
		}
		security := "required"
		switch {
		case c.TLS == nil:
			security = "plain"
		case c.AllowFallbackToPlaintext:
			security = "preferred"
		case !c.TLS.InsecureSkipVerify:
			security = "verified"
		case c.TLS.VerifyConnection != nil:
			security = "authority"
		}
		if got := strings.Join([]string{c.User, c.Passwd, c.Net, c.Addr, c.DBName, security}, " "); got != want {
			t.Errorf("%s: got %q, want %q", url, got, want)
		}
	}
}

func TestErrorsExplainAndKeepThePassword(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing.pem")
	for rest, want := range map[string]string{
		"u:hun@ter@h/d":                     "%40",
		"u:hun/ter@h/d":                     "%2F",
		"u:hun?ter@h/d":                     "%3F",
		"u:hun#ter@h/d":                     "%23",
		"u:hun%ter@h/d":                     "%25",
		"u:hunter/d":                        "port",
		"u:hunter@::1/d":                    "brackets",
		"h/d?password=hun&ter":              "%26",
		"u:hunter@h/d?colour=red&size=1":    `"colour", "size"`,
		"u:hunter@h/d?sslmode=maybe":        "sslmode must be",
		"u:hunter@h/d?connect_timeout=soon": "connect_timeout",
		"u:hunter@h/d?sslmode=verify-ca&sslrootcert=" + missing: "missing.pem",
	} {
		_, postgresErr := Postgres("postgres://" + rest)
		_, mysqlErr := MySQL("mysql://" + rest)
		for _, err := range []error{postgresErr, mysqlErr} {
			text := strings.NewReplacer("parameter", "", "character", "", "after", "").Replace(fmt.Sprint(err))
			if !strings.Contains(text, want) || strings.Contains(text, "hun") || strings.Contains(text, "ter") {
				t.Errorf("%s: got %v, want %q and no password", rest, err, want)
			}
		}
	}
}
