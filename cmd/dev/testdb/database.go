package testdb

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"net/url"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

// administer runs statements on a SQL server, over a connection made for the purpose.
func administer(kind Kind, server string, do func(context.Context, *sql.DB) error) error {
	db, err := connect(kind, server)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	return errors.Join(do(ctx, db), db.Close())
}

func connect(kind Kind, server string) (*sql.DB, error) {
	if kind == Postgres {
		config, err := pgx.ParseConfig(server)
		if err != nil {
			return nil, err
		}
		return stdlib.OpenDB(*config), nil
	}
	u, err := url.Parse(server)
	if err != nil {
		return nil, errors.New("the server's URL does not parse")
	}
	config := mysql.NewConfig()
	config.Net, config.Addr, config.User = "tcp", u.Host, u.User.Username()
	config.Passwd, _ = u.User.Password()
	config.Logger = &mysql.NopLogger{}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(connector), nil
}

func createDatabase(kind Kind, server string) (name, address string, err error) {
	u, err := url.Parse(server)
	if err != nil {
		return "", "", errors.New("the server's URL does not parse")
	}
	name = "reprise_test_" + strings.ToLower(rand.Text()[:12])
	u.Path = "/" + name
	return name, u.String(), administer(kind, server, func(ctx context.Context, db *sql.DB) error {
		_, err := db.ExecContext(ctx, "CREATE DATABASE "+name)
		return err
	})
}

// dropDatabase first ends the connections that are left, whose locks would hold it up.
func dropDatabase(kind Kind, server, name string) error {
	return administer(kind, server, func(ctx context.Context, db *sql.DB) error {
		statement := "DROP DATABASE IF EXISTS " + name
		if kind == Postgres {
			statement += " WITH (FORCE)"
		} else if err := disconnectMySQL(ctx, db, name); err != nil {
			return err
		}
		_, err := db.ExecContext(ctx, statement)
		return err
	})
}

func disconnectMySQL(ctx context.Context, db *sql.DB, name string) error {
	rows, err := db.QueryContext(ctx, "SELECT id FROM information_schema.processlist WHERE db = ?", name)
	if err != nil {
		return err
	}
	for rows.Next() {
		var id string
		if err := rows.Scan(&id); err != nil {
			return errors.Join(err, rows.Close())
		}
		_, _ = db.ExecContext(ctx, "KILL "+id) // It may have left by itself.
	}
	return rows.Err()
}
