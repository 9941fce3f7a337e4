// Package database opens MySQL with the options that the rest of the program relies on.
//
// Every session is in UTC and strict, and the server ends one that stays silent for
// five seconds. So a frozen process loses its transactions and locks in that time.
package database

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/jmoiron/sqlx"

	"seckill/internal/endpoint"
)

// The server's error numbers that callers tell apart.
const (
	errDatabaseDenied  = 1044
	errAccessDenied    = 1045
	errUnknownDatabase = 1049
	errTableDenied     = 1142
	errTLSRequired     = 3159
	errRowChanged      = 1020
	errDuplicate       = 1062
	errLockWait        = 1205
	errDeadlock        = 1213
)

// A Pool is a set of connections.
type Pool = sqlx.DB

// Open returns a pool of at most size connections. It does not connect yet.
func Open(dsn string, size int) (*sqlx.DB, error) {
	config, err := mysql.ParseDSN(dsn)
	if err != nil || strings.Contains(dsn, "://") || !slices.Contains([]string{"tcp", "tcp4", "tcp6", "unix"}, config.Net) {
		// The driver's own message can quote the password, and so can a dial of a misread network.
		return nil, errors.New("must look like user:password@tcp(host:3306)/database, with ?tls=true for TLS")
	}
	if config.DBName == "" {
		return nil, errors.New("names no database: end it with /seckill, for example")
	}
	config.ParseTime, config.Loc, config.InterpolateParams = true, time.UTC, true
	config.CheckConnLiveness = true
	config.Logger = &mysql.NopLogger{}
	if err := config.Apply(mysql.Charset("utf8mb4", "utf8mb4_bin")); err != nil {
		return nil, err
	}
	if config.Params == nil {
		config.Params = map[string]string{}
	}
	maps.Copy(config.Params, map[string]string{
		"time_zone":                "'+00:00'",
		"sql_mode":                 "'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION'",
		"autocommit":               "1",
		"wait_timeout":             "5",
		"net_read_timeout":         "5",
		"net_write_timeout":        "5",
		"innodb_lock_wait_timeout": "10",
	})
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	db := sqlx.NewDb(sql.OpenDB(impatient{connector}), "mysql")
	db.SetMaxOpenConns(size)
	db.SetMaxIdleConns(size)
	db.SetConnMaxIdleTime(2500 * time.Millisecond) // well before the server would hang up
	return db, nil
}

// impatient bounds all of connecting, where the driver's timeout bounds only the dial. A full
// pool makes its connections one by one with no deadline, so a server that accepts one and
// says nothing would keep it empty for good.
type impatient struct{ driver.Connector }

func (c impatient) Connect(ctx context.Context) (driver.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	return c.Connector.Connect(ctx)
}

// IsDuplicate reports whether a statement was refused by a unique key.
func IsDuplicate(err error) bool { return is(err, errDuplicate) }

// IsRefused reports whether the server turned down the DSN's user or database, or
// TLS cannot work. Waiting does not mend those.
func IsRefused(err error) bool {
	return is(err, errAccessDenied, errDatabaseDenied, errUnknownDatabase, errTableDenied, errTLSRequired) ||
		errors.Is(err, mysql.ErrNoTLS) || endpoint.IsUntrusted(err)
}

func is(err error, numbers ...uint16) bool {
	server, ok := errors.AsType[*mysql.MySQLError](err)
	return ok && slices.Contains(numbers, server.Number)
}

// Repeat joins n copies of a placeholder, or of a row of them, with commas.
func Repeat(placeholder string, n int) string {
	return strings.TrimSuffix(strings.Repeat(placeholder+",", n), ",")
}

// Args turns values into a statement's arguments.
func Args[T any](values []T) []any {
	args := make([]any, len(values))
	for i, value := range values {
		args[i] = value
	}
	return args
}
