package local

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"

	"github.com/go-sql-driver/mysql"
)

const database = "seckill"

// ownTempFiles keeps temporary tables in the server's own folder. At start a
// server deletes all that it finds in its tmpdir, another server's included.
const ownTempFiles = "--tmpdir=."

func startMariaDB(ctx context.Context, data folder, bin programs, lock *os.File, log *slog.Logger) (*supervisor, error) {
	server := command{
		program: bin.mariadb,
		args: []string{
			"--no-defaults",
			"--datadir=" + data.path(mariadbFolder),
			"--socket=" + data.mariadbSocket(),
			"--pid-file=mariadbd.pid",
			"--skip-networking",
			ownTempFiles,
			"--character-set-server=utf8mb4",
			"--innodb-flush-log-at-trx-commit=1",
			"--innodb-buffer-pool-size=256M",
			"--max-connections=500",
		},
		dir:     data.path(mariadbFolder),
		logFile: data.path("mariadb.log"),
		lock:    lock,
	}
	if os.Geteuid() == 0 {
		server.args = append(server.args, "--user=root")
	}
	if _, err := os.Stat(server.dir); errors.Is(err, fs.ErrNotExist) {
		log.Info("setting up local stores", "folder", string(data))
		if err := installMariaDB(ctx, bin, server); err != nil {
			return nil, err
		}
	}

	config := mysql.NewConfig()
	config.User, config.Net, config.Addr = "root", "unix", data.mariadbSocket()
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	db := sql.OpenDB(connector)
	defer db.Close()

	running, err := supervise(ctx, server, func(ctx context.Context) error {
		// An error from the server itself will not pass with time: let the statement below report it.
		err := db.PingContext(ctx)
		if _, answered := errors.AsType[*mysql.MySQLError](err); answered {
			return nil
		}
		return err
	}, log)
	if err != nil {
		return nil, err
	}
	if _, err := db.ExecContext(ctx, "CREATE DATABASE IF NOT EXISTS "+database); err != nil {
		return nil, errors.Join(fmt.Errorf("create the local database: %w", err), running.stop())
	}
	return running, nil
}

// installMariaDB makes the system tables beside the server's folder and then
// renames them, so that an install cut short is never taken for a whole one.
func installMariaDB(ctx context.Context, bin programs, server command) error {
	install := server
	install.program = bin.mariadbInstall
	install.dir = server.dir + ".new"
	install.args = []string{
		"--no-defaults",
		"--datadir=" + install.dir,
		"--auth-root-authentication-method=normal",
		"--skip-test-db",
		"--force", // do not look up the host's name
		ownTempFiles,
	}
	if err := os.RemoveAll(install.dir); err != nil {
		return err
	}
	if err := install.run(ctx); err != nil {
		return err
	}
	return os.Rename(install.dir, server.dir)
}
