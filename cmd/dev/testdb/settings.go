package testdb

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
)

const (
	userName = "reprise"
	// maxConnections is enough for a dozen hosts, with other packages' tests beside them.
	maxConnections = "600"
)

// URL is the server's address, with the name and password of its administrator.
func (in *Instance) URL() string {
	u := url.URL{Scheme: "mysql", User: url.UserPassword(userName, in.password), Host: in.address(), Path: "/"}
	switch in.kind {
	case Postgres:
		u.Scheme, u.Path, u.RawQuery = "postgres", "/postgres", "sslmode=disable"
	case Redis:
		u.Scheme, u.Path, u.User = "redis", "/0", url.UserPassword("", in.password)
	}
	return u.String()
}

func (in *Instance) address() string { return "127.0.0.1:" + strconv.Itoa(in.port) }

func (in *Instance) path(name string) string { return filepath.Join(in.dir, name) }

// credentials is the content of the file from which the server learns its password.
func (in *Instance) credentials() string {
	switch in.kind {
	case Postgres:
		return in.password + "\n"
	case Redis:
		return fmt.Sprintf("requirepass %q\n", in.password)
	}
	return fmt.Sprintf("CREATE USER IF NOT EXISTS %[1]s IDENTIFIED BY '%[2]s';\nGRANT ALL ON *.* TO %[1]s WITH GRANT OPTION;\n",
		userName, in.password)
}

func (in *Instance) setupArguments() []string {
	switch in.kind {
	case Postgres:
		return []string{"-D", in.path("data"), "-U", userName, "--pwfile", in.path("credentials"),
			"--auth=scram-sha-256", "--encoding=UTF8", "--no-sync"}
	case MariaDB:
		return append(in.mysqlStorage(), "--skip-test-db", "--skip-name-resolve")
	}
	return append(in.mysqlStorage(), "--initialize-insecure")
}

func (in *Instance) serverArguments() []string {
	port := strconv.Itoa(in.port)
	switch in.kind {
	case Postgres:
		// Memory in the data folder is removed with it; the default outlives a killed server.
		args := []string{"-D", in.path("data"), "-h", "127.0.0.1", "-p", port, "-k", in.dir, "-N", maxConnections,
			"-c", "dynamic_shared_memory_type=mmap"}
		if !in.durable {
			args = append(args, "-c", "fsync=off", "-c", "full_page_writes=off")
		}
		return args
	case Redis:
		return []string{in.path("credentials"), "--bind", "127.0.0.1", "--port", port, "--dir", in.dir}
	}
	args := append(in.mysqlStorage(), "--bind-address=127.0.0.1", "--port="+port, "--socket="+in.path("mysql.sock"),
		"--pid-file="+in.path("mysql.pid"), "--init-file="+in.path("credentials"), "--max-connections="+maxConnections,
		"--skip-name-resolve", "--performance-schema=OFF")
	if in.kind == MariaDB {
		// As Debian configures it: the built-in default is latin1.
		args = append(args, "--character-set-server=utf8mb4")
	} else {
		args = append(args, "--mysqlx=OFF")
	}
	if in.kind == MySQLBinaryLog {
		args = append(args, "--log-bin=binlog")
	}
	if in.kind == MySQLNoBackslashEscapes {
		// This kind also has the smallest packets that a store is meant to have.
		args = append(args, "--max-allowed-packet=16M", "--sql-mode=NO_BACKSLASH_ESCAPES,ONLY_FULL_GROUP_BY,STRICT_TRANS_TABLES,"+
			"NO_ZERO_IN_DATE,NO_ZERO_DATE,ERROR_FOR_DIVISION_BY_ZERO,NO_ENGINE_SUBSTITUTION")
	}
	if !in.durable {
		args = append(args, "--innodb-flush-log-at-trx-commit=2", "--innodb-doublewrite=OFF", "--innodb-flush-method=nosync")
	}
	return args
}

// mysqlStorage is what setting up and serving must agree on.
func (in *Instance) mysqlStorage() []string {
	// A starting server empties its tmpdir, so no two may share one.
	args := []string{"--no-defaults", "--datadir=" + in.path("data"), "--tmpdir=" + in.dir, "--skip-log-bin"}
	if os.Geteuid() == 0 {
		args = append(args, "--user=root")
	}
	return args
}
