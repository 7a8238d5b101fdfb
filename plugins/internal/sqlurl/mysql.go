package sqlurl

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
)

// The last four are common in pasted URLs, and are ignored: they are about text
// and dates, of which the schema has none.
var mysqlParams = strings.Fields(`allowCleartextPasswords connect_timeout password socket ssl ssl-ca ssl-cert ssl-key
	ssl-mode sslmode timeout tls user charset collation loc parseTime`)

// mysqlSpellings are other clients' names for the same parameters.
var mysqlSpellings = map[string]string{
	"sslMode": "ssl-mode", "ssl_mode": "ssl-mode", "useSSL": "ssl",
	"ssl_ca": "ssl-ca", "sslrootcert": "ssl-ca", "ssl_cert": "ssl-cert", "ssl_key": "ssl-key",
	"unix_socket": "socket",
}

// driverForm matches USER:PASSWORD@tcp(HOST)/DATABASE?PARAMETERS.
var driverForm = regexp.MustCompile(`(?s)^(?:(.*)@)?(tcp[46]?|unix)\(([^()@]*)\)(/[^@]*)?$`)

// MySQL parses a mysql:// or mariadb:// URL. What follows the scheme may also be
// in the driver's own form, as in user:password@tcp(host)/database.
func MySQL(url string) (*mysql.Config, error) {
	config, err := parseMySQL(url)
	if err != nil {
		return nil, fmt.Errorf("the MySQL URL is not valid: %w", err)
	}
	return config, nil
}

func parseMySQL(url string) (*mysql.Config, error) {
	rest, err := cutScheme(url, "mysql", "mariadb")
	if err != nil {
		return nil, err
	}
	p, err := splitMySQL(rest)
	if err != nil {
		return nil, err
	}
	settings := map[string]string{}
	for i := range p.params {
		param := &p.params[i]
		param.name = cmp.Or(mysqlSpellings[param.name], param.name)
		settings[param.name] = param.value
	}
	if err := checkNames(p.params, mysqlParams); err != nil {
		return nil, err
	}
	if len(p.servers) > 1 {
		return nil, errors.New("it must name one host")
	}
	if p.database == "" {
		return nil, errors.New("it must name a database, as in mysql://USER:PASSWORD@HOST/DATABASE")
	}

	config := mysql.NewConfig()
	config.Logger = &mysql.NopLogger{} // it would print what callers get as errors
	config.User, config.Passwd = cmp.Or(settings["user"], p.user), cmp.Or(settings["password"], p.password)
	config.DBName = p.database
	host := cmp.Or(p.servers[0].host, "localhost")
	config.Net, config.Addr = "tcp", net.JoinHostPort(host, cmp.Or(p.servers[0].port, "3306"))
	if socket := settings["socket"]; socket != "" || strings.HasPrefix(host, "/") {
		config.Net, config.Addr = "unix", cmp.Or(socket, host)
	}
	if config.Timeout, err = mysqlTimeout(settings); err != nil {
		return nil, err
	}
	if config.AllowCleartextPasswords, err = strconv.ParseBool(cmp.Or(settings["allowCleartextPasswords"], "false")); err != nil {
		return nil, errors.New("allowCleartextPasswords must be true or false")
	}
	return config, setTLS(config, host, settings)
}

func splitMySQL(rest string) (parts, error) {
	match := driverForm.FindStringSubmatch(rest)
	if match == nil {
		return split(rest)
	}
	credentials, network, address, tail := match[1], match[2], match[3], match[4]
	p, err := split(tail)
	if err != nil {
		return p, err
	}
	// The driver takes these as they stand, and tools that put a scheme before
	// its form want them escaped. Both are pasted.
	if unescaped, err := unescape(credentials); err == nil {
		credentials = unescaped
	}
	p.user, p.password, _ = strings.Cut(credentials, ":")
	if network == "unix" {
		p.params = slices.Insert(p.params, 0, param{name: "socket", value: cmp.Or(address, "/tmp/mysql.sock")})
		return p, nil
	}
	p.servers[0], err = splitAddress(address)
	return p, err
}

func mysqlTimeout(settings map[string]string) (time.Duration, error) {
	text := settings["timeout"]
	if seconds := settings["connect_timeout"]; seconds != "" {
		text = seconds + "s"
	}
	if text == "" {
		return ConnectTimeout, nil
	}
	timeout, err := time.ParseDuration(text)
	if err != nil || timeout <= 0 {
		return 0, errors.New("timeout must be a duration such as 10s, and connect_timeout a number of seconds")
	}
	return timeout, nil
}
