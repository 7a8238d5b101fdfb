package sqlurl

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

var postgresParams = strings.Fields(`application_name channel_binding connect_timeout dbname host options
	passfile password port require_auth schema search_path service servicefile ssl sslcert sslkey sslmode
	sslnegotiation sslpassword sslrootcert sslsni target_session_attrs user`)

// Postgres parses a postgres:// or postgresql:// URL. As with psql, what the
// URL leaves out comes from the PG* variables and the password file.
func Postgres(url string) (*pgx.ConnConfig, error) {
	config, err := parsePostgres(url)
	if err != nil {
		return nil, fmt.Errorf("the PostgreSQL URL is not valid: %w", err)
	}
	return config, nil
}

func parsePostgres(url string) (*pgx.ConnConfig, error) {
	rest, err := cutScheme(url, "postgres", "postgresql")
	if err != nil {
		return nil, err
	}
	p, err := split(rest)
	if err != nil {
		return nil, err
	}
	if err := checkNames(p.params, postgresParams); err != nil {
		return nil, err
	}
	settings, err := postgresSettings(p)
	if err != nil {
		return nil, err
	}

	// pgx keeps the text that it parses, and quotes it in errors.
	password, keyPassword := settings["password"], settings["sslpassword"]
	delete(settings, "password")
	delete(settings, "sslpassword")
	var options pgx.ParseConfigOptions
	if keyPassword != "" {
		options.GetSSLPassword = func(context.Context) string { return keyPassword }
	}
	config, err := pgx.ParseConfigWithOptions(keywordString(settings), options)
	if e, ok := errors.AsType[*pgconn.ParseConfigError](err); ok {
		e.ConnString = ""
		return nil, errors.New(strings.TrimPrefix(e.Error(), "cannot parse ``: "))
	} else if err != nil {
		return nil, err
	}
	if password != "" {
		config.Password = password
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = ConnectTimeout
	}
	if config.RuntimeParams["application_name"] == "" {
		config.RuntimeParams["application_name"] = "reprise"
	}
	return config, nil
}

// postgresSettings returns what the URL sets, under libpq's names.
func postgresSettings(p parts) (map[string]string, error) {
	var hosts, ports []string
	for _, s := range p.servers {
		if s.port == "" && len(p.servers) > 1 {
			s.port = "5432"
		}
		hosts, ports = append(hosts, s.host), append(ports, s.port)
	}
	settings := map[string]string{
		"user": p.user, "password": p.password, "dbname": p.database,
		"host": strings.Join(hosts, ","), "port": strings.Join(ports, ","),
	}
	for _, param := range p.params {
		settings[param.name] = param.value
	}
	if ssl, ok := settings["ssl"]; ok && settings["sslmode"] == "" {
		if settings["sslmode"] = map[string]string{"true": "require", "false": "disable"}[ssl]; settings["sslmode"] == "" {
			return nil, errors.New("ssl must be true or false")
		}
	}
	if mode := settings["sslmode"]; !slices.Contains([]string{"", "disable", "allow", "prefer", "require", "verify-ca", "verify-full"}, mode) {
		return nil, errors.New("sslmode must be disable, allow, prefer, require, verify-ca or verify-full")
	}
	if schema := settings["schema"]; schema != "" {
		settings["search_path"] = pgx.Identifier{schema}.Sanitize()
	}
	delete(settings, "ssl")
	delete(settings, "schema")
	maps.DeleteFunc(settings, func(_, value string) bool { return value == "" })
	return settings, nil
}

func keywordString(settings map[string]string) string {
	quote := strings.NewReplacer(`\`, `\\`, `'`, `\'`)
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		pairs = append(pairs, name+"='"+quote.Replace(settings[name])+"'")
	}
	return strings.Join(pairs, " ")
}
