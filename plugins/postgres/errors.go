package postgres

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/reprise-engine/reprise/plugins/bunstore"
	"github.com/reprise-engine/reprise/plugins/internal/sqlpool"
)

// faults holds SQLSTATE codes, and classes of them.
var faults = map[string]bunstore.Fault{
	"42P01": bunstore.Unavailable, // undefined_table, as during a restore
	"40001": bunstore.Contended,   // serialization_failure
	"40P01": bunstore.Contended,   // deadlock_detected
	"55P03": bunstore.Contended,   // lock_not_available
	"23505": bunstore.Duplicate,   // unique_violation
	"54":    bunstore.Refused,     // program limit exceeded
	"08":    bunstore.Lost,        // connection exception
	"57":    bunstore.Lost,        // operator intervention, such as a shutdown
	"25P03": bunstore.Lost,        // idle_in_transaction_session_timeout
	"25P04": bunstore.Unavailable, // transaction_timeout
	"57014": bunstore.Unavailable, // query_canceled, as by statement_timeout
	"25006": bunstore.Unavailable, // read_only_sql_transaction, as after a failover
	"53":    bunstore.Unavailable, // insufficient resources
	"58":    bunstore.Unavailable, // system error
}

func (dialect) Classify(err error) bunstore.Fault {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok && len(e.Code) == 5 {
		return cmp.Or(faults[e.Code], faults[e.Code[:2]])
	}
	if errors.Is(err, pgconn.ErrConnClosed) {
		return bunstore.Lost
	}
	return sqlpool.Classify(err)
}

func explain(config *pgx.ConnConfig, err error) *sqlpool.ConnectError {
	e, answered := errors.AsType[*pgconn.PgError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	var advice string
	switch {
	// PgBouncer has one code for all its refusals, so only the text tells them apart.
	case answered && strings.HasPrefix(e.Message, "unsupported startup parameter"):
		advice = "its pooler does not pass on schema, search_path or options: take them out of the URL, and use ALTER ROLE ... SET"
	case answered && (e.Code == "3D000" || strings.HasPrefix(e.Message, "no such database")):
		name := cmp.Or(config.Database, config.User)
		advice = fmt.Sprintf("there is no database %q: correct the URL, or run CREATE DATABASE %s", name, pgx.Identifier{name}.Sanitize())
	case answered && (strings.HasPrefix(e.Code, "28") || strings.HasSuffix(e.Message, "authentication failed")):
		advice = fmt.Sprintf("it refused user %q: check the user and password in the URL, and the server's pg_hba.conf", config.User)
	case answered && dialect{}.Classify(e) != bunstore.Unexpected:
		return &sqlpool.ConnectError{Advice: "it takes no connections just now", Passing: true}
	case answered:
		advice = "it refused the connection: check the URL's parameters and the user's privileges"
	case untrusted || strings.Contains(err.Error(), "x509: "):
		advice = "its certificate is not trusted: give its authority's file as sslrootcert, and a host that the certificate names"
	// With sslmode=prefer this is only the first of two failures.
	case strings.HasSuffix(err.Error(), "server refused TLS connection"):
		advice = "it does not offer TLS: turn that on, or set sslmode=disable"
	default:
		return nil
	}
	return &sqlpool.ConnectError{Advice: advice}
}

func (dialect) Writable() string { return "SELECT current_setting('transaction_read_only') = 'off'" }
