package mysql

import (
	"crypto/tls"
	"errors"
	"fmt"

	"github.com/go-sql-driver/mysql"

	"github.com/reprise-engine/reprise/plugins/bunstore"
	"github.com/reprise-engine/reprise/plugins/internal/sqlpool"
)

var faults = map[uint16]bunstore.Fault{
	1049: bunstore.Unavailable, // ER_BAD_DB_ERROR, as during a restore
	1146: bunstore.Unavailable, // ER_NO_SUCH_TABLE
	1020: bunstore.Contended,   // ER_CHECKREAD
	1205: bunstore.Contended,   // ER_LOCK_WAIT_TIMEOUT
	1213: bunstore.Contended,   // ER_LOCK_DEADLOCK
	1062: bunstore.Duplicate,   // ER_DUP_ENTRY
	1118: bunstore.Refused,     // ER_TOO_BIG_ROWSIZE
	1153: bunstore.Refused,     // ER_NET_PACKET_TOO_LARGE
	1406: bunstore.Refused,     // ER_DATA_TOO_LONG
	1053: bunstore.Lost,        // ER_SERVER_SHUTDOWN
	1158: bunstore.Lost,        // ER_NET_READ_ERROR
	1159: bunstore.Lost,        // ER_NET_READ_INTERRUPTED
	1160: bunstore.Lost,        // ER_NET_ERROR_ON_WRITE
	1161: bunstore.Lost,        // ER_NET_WRITE_INTERRUPTED
	1317: bunstore.Lost,        // ER_QUERY_INTERRUPTED
	1927: bunstore.Lost,        // MariaDB's ER_CONNECTION_KILLED
	4031: bunstore.Lost,        // MySQL's ER_CLIENT_INTERACTION_TIMEOUT
	3:    bunstore.Unavailable, // EE_WRITE, as on a full disk
	14:   bunstore.Unavailable, // EE_CANT_CHSIZE, likewise
	1021: bunstore.Unavailable, // ER_DISK_FULL
	1026: bunstore.Unavailable, // ER_ERROR_ON_WRITE
	1030: bunstore.Unavailable, // ER_GET_ERRNO
	1037: bunstore.Unavailable, // ER_OUTOFMEMORY
	1040: bunstore.Unavailable, // ER_CON_COUNT_ERROR
	1041: bunstore.Unavailable, // ER_OUT_OF_RESOURCES
	1114: bunstore.Unavailable, // ER_RECORD_FILE_FULL
	1180: bunstore.Unavailable, // ER_ERROR_DURING_COMMIT
	1203: bunstore.Unavailable, // ER_TOO_MANY_USER_CONNECTIONS
	1226: bunstore.Unavailable, // ER_USER_LIMIT_REACHED
	1290: bunstore.Unavailable, // ER_OPTION_PREVENTS_STATEMENT: read-only, as after a failover
	1598: bunstore.Unavailable, // ER_BINLOG_LOGGING_IMPOSSIBLE: the server stops, as on a full disk
	1792: bunstore.Unavailable, // ER_CANT_EXECUTE_IN_READ_ONLY_TRANSACTION
	1836: bunstore.Unavailable, // ER_READ_ONLY_MODE
}

func (dialect) Classify(err error) bunstore.Fault {
	if e, ok := errors.AsType[*mysql.MySQLError](err); ok {
		return faults[e.Number]
	}
	// A server's last words, on closing an idle connection, are out of sequence.
	if errors.Is(err, mysql.ErrInvalidConn) || errors.Is(err, mysql.ErrPktSync) {
		return bunstore.Lost
	}
	return sqlpool.Classify(err)
}

func explain(config *mysql.Config, err error) *sqlpool.ConnectError {
	e, answered := errors.AsType[*mysql.MySQLError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	var advice string
	switch {
	case answered && e.Number == 1049: // ER_BAD_DB_ERROR
		advice = fmt.Sprintf("there is no database %q: correct the URL, or run CREATE DATABASE `%[1]s`", config.DBName)
	case answered && e.Number == 1044: // ER_DBACCESS_DENIED_ERROR
		advice = fmt.Sprintf("database %q is missing or closed to user %q: run CREATE DATABASE, and GRANT the user access to it", config.DBName, config.User)
	case answered && string(e.SQLState[:]) == "28000":
		advice = fmt.Sprintf("it refused user %q: check the user and password in the URL", config.User)
	case answered && faults[e.Number] != bunstore.Unexpected:
		return &sqlpool.ConnectError{Advice: "it takes no connections just now", Passing: true}
	case answered:
		advice = "it refused the connection: check the URL's parameters and the user's privileges"
	case untrusted:
		advice = "its certificate is not trusted: give its authority's file as ssl-ca, and a host that the certificate names"
	case errors.Is(err, mysql.ErrNoTLS):
		advice = "it does not offer TLS: turn that on, or set ssl-mode=DISABLED"
	case errors.Is(err, mysql.ErrCleartextPassword), errors.Is(err, mysql.ErrOldPassword), errors.Is(err, mysql.ErrUnknownPlugin):
		advice = fmt.Sprintf("user %q logs in by a method that is off or unknown: use caching_sha2_password or mysql_native_password", config.User)
	default:
		return nil
	}
	return &sqlpool.ConnectError{Advice: advice}
}

// Newer versions of MariaDB give the setting as a word.
func (dialect) Writable() string { return "SELECT CAST(@@read_only AS CHAR) IN ('0', 'OFF')" }
