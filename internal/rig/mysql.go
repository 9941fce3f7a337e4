package rig

import (
	"crypto/rand"
	"database/sql"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// MySQL is a MariaDB or MySQL server that a test may break. Its user is root,
// with no password.
type MySQL struct{ Server }

var systemTables once[Snapshot]

// StartMySQL starts a server. args are added to its command line.
func StartMySQL(tb testing.TB, args ...string) *MySQL {
	tb.Helper()
	addr, dir := FreeAddr(tb), tempDir(tb)
	data := filepath.Join(dir, "data")
	argv := append(append([]string{MySQLProgram(tb)}, mysqlOptions(data)...),
		"--bind-address=127.0.0.1", "--port="+Port(addr), "--socket="+filepath.Join(dir, "socket"),
		"--tmpdir="+dir, "--max-connections=1000", "--skip-log-bin", "--loose-mysqlx=OFF",
		// Relays and kills cut handshakes short, for which the server would ban the host.
		"--max-connect-errors=1000000")
	m := &MySQL{Server{
		Process: NewProcess(tb, addr, nil, append(argv, args...)...),
		dataDir: data,
		empty:   systemTables.get(tb, installSystemTables),
	}}
	m.answers = func() bool { return m.exec("DO 1") == nil }
	m.Wipe()
	return m
}

// NewDatabase creates an empty database and returns the value for SECKILL_MYSQL_DSN.
func (m *MySQL) NewDatabase(tb testing.TB) string {
	name := "shop_" + strings.ToLower(rand.Text()[:10])
	require.NoError(tb, m.exec("CREATE DATABASE "+name))
	return m.dsn(name)
}

func (m *MySQL) dsn(database string) string { return "root@tcp(" + m.Addr + ")/" + database }

func (m *MySQL) exec(statement string) error {
	db, err := sql.Open("mysql", m.dsn(""))
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }()
	_, err = db.Exec(statement)
	return err
}

func mysqlOptions(dataDir string) []string {
	options := []string{"--no-defaults", "--datadir=" + dataDir, "--loose-innodb-log-file-size=32M"}
	if os.Geteuid() == 0 {
		options = append(options, "--user=root")
	}
	return options
}

// installSystemTables makes the data folder that every server starts from a copy of.
func installSystemTables(tb testing.TB) Snapshot {
	server, snapshot := MySQLProgram(tb), emptySnapshot(tb)
	version, err := exec.Command(server, "--version").Output()
	require.NoError(tb, err)

	program, flags := server, []string{"--initialize-insecure"}
	if strings.Contains(string(version), "MariaDB") {
		program = filepath.Join(filepath.Dir(server), "..", "bin", "mariadb-install-db")
		flags = []string{"--auth-root-authentication-method=normal", "--skip-test-db"}
	}
	// A server that starts deletes every temporary table it finds, another's too.
	flags = append(flags, "--tmpdir="+tempDir(tb))
	output, err := exec.Command(program, append(mysqlOptions(snapshot.dir), flags...)...).CombinedOutput()
	require.NoError(tb, err, "%s", output)
	return snapshot
}
