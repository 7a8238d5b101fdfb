package testdb

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// ErrNotInstalled is in the error of a server that is absent, or that lacks a part and does not start.
var ErrNotInstalled = errors.New("not installed")

// programs are what prepares a server's data, if anything must, and what serves it.
type programs struct{ setup, server string }

func findPrograms(kind Kind) (programs, error) {
	var advice string
	switch kind {
	case Postgres:
		advice = "postgresql from Debian or conda-forge"
		for _, server := range candidates("postgres") {
			if setup, err := exec.LookPath(filepath.Join(filepath.Dir(server), "initdb")); err == nil {
				return programs{setup, server}, nil
			}
		}
	case MySQL, MySQLNoBackslashEscapes, MySQLBinaryLog:
		advice = "mysql-server from conda-forge (MariaDB's mysqld will not do)"
		for _, server := range candidates("mysqld") {
			if v := version(server); v != "" && !strings.Contains(v, "MariaDB") {
				return programs{server, server}, nil
			}
		}
	case MariaDB:
		advice = "mariadb-server from Debian"
		setups := candidates("mariadb-install-db")
		for _, server := range append(candidates("mariadbd"), candidates("mysqld")...) {
			if len(setups) > 0 && strings.Contains(version(server), "MariaDB") {
				return programs{setups[0], server}, nil
			}
		}
	case Redis:
		advice = "redis-server from Debian or conda-forge"
		if servers := candidates("redis-server"); len(servers) > 0 {
			return programs{server: servers[0]}, nil
		}
	default:
		return programs{}, fmt.Errorf("unknown kind of server %q", kind)
	}
	return programs{}, fmt.Errorf("%s is %w: install %s, and put its programs on PATH", kind, ErrNotInstalled, advice)
}

// candidates lists the programs of a name on PATH, then those that Debian keeps off it.
func candidates(name string) []string {
	versions, _ := filepath.Glob("/usr/lib/postgresql/*/bin")
	slices.Reverse(versions)
	var found []string
	for _, dir := range slices.Concat(filepath.SplitList(os.Getenv("PATH")), versions, []string{"/usr/sbin"}) {
		if !filepath.IsAbs(dir) {
			continue
		}
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			found = append(found, path)
		}
	}
	return found
}

// version is empty for a program that does not run.
func version(program string) string {
	out, err := exec.Command(program, "--no-defaults", "--version").Output()
	if err != nil {
		return ""
	}
	return string(out)
}
