package local

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"

	"github.com/google/renameio/v2"
)

// The entries of a data folder.
const (
	adminKeyFile  = "admin-key"
	jwtSecretFile = "jwt-secret"
	lockFile      = "lock"
	childLockFile = "children.lock"
	mariadbFolder = "mariadb"
	natsFolder    = "nats"
	redisFolder   = "redis"
	runFolder     = "run"
)

// folder is a data folder's real path, so that every spelling of it leads to the
// same sockets.
type folder string

func openFolder(dir string) (folder, error) {
	path, err := filepath.Abs(dir)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		return "", fmt.Errorf("open the data folder: %w", err)
	}
	return folder(path), nil
}

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

func (f folder) access() (Access, error) {
	adminKey, err := f.secret(adminKeyFile)
	if err != nil {
		return Access{}, err
	}
	jwtSecret, err := f.secret(jwtSecretFile)
	if err != nil {
		return Access{}, err
	}
	if err := f.checkSocketFolder(); err != nil {
		return Access{}, err
	}
	return Access{
		MySQLDSN:  "root@unix(" + f.mariadbSocket() + ")/" + database,
		RedisURL:  "unix://" + f.redisSocket(),
		AdminKey:  adminKey,
		JWTSecret: jwtSecret,
	}, nil
}

func (f folder) secret(name string) (string, error) {
	text, err := os.ReadFile(f.path(name))
	return strings.TrimSpace(string(text)), err
}

func (f folder) makeSecrets() error {
	for _, name := range []string{adminKeyFile, jwtSecretFile} {
		_, err := f.secret(name)
		if errors.Is(err, fs.ErrNotExist) {
			// One Text is 26 characters, and a key needs 32.
			secret := rand.Text() + rand.Text() + "\n"
			err = renameio.WriteFile(f.path(name), []byte(secret), 0o600, renameio.WithTempDir(string(f)))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// fitForSockets matches a folder whose sockets stay within the 103 bytes that
// macOS allows, and can be written as they are in both a DSN and a URL.
var fitForSockets = regexp.MustCompile(`^[\w./-]{1,90}$`)

// socketFolder is inside the data folder if it can be. The other place ignores
// TMPDIR, which may be unfit too and differs from one process to the next.
func (f folder) socketFolder() string {
	if inside := f.path(runFolder); fitForSockets.MatchString(inside) {
		return inside
	}
	sum := sha256.Sum256([]byte(f))
	return fmt.Sprintf("/tmp/seckill-%x", sum[:10])
}

func (f folder) mariadbSocket() string { return filepath.Join(f.socketFolder(), "mariadb.sock") }
func (f folder) redisSocket() string   { return filepath.Join(f.socketFolder(), "redis.sock") }

func (f folder) makeSocketFolder() error {
	if err := os.Mkdir(f.socketFolder(), 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return f.checkSocketFolder()
}

// checkSocketFolder refuses a socket folder that another user could enter or
// has put there. The stores have no passwords: this folder is their only guard.
func (f folder) checkSocketFolder() error {
	sockets, err := os.Lstat(f.socketFolder())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	secret, err := os.Stat(f.path(adminKeyFile))
	if err != nil {
		return err
	}
	if !sockets.IsDir() || sockets.Mode().Perm() != 0o700 || owner(sockets) != owner(secret) {
		return fmt.Errorf("%s is not a folder private to the owner of %s: remove it, or run as that owner", f.socketFolder(), f)
	}
	return nil
}

// checkUser keeps root from leaving files in another user's folder, where they
// would stop that user's next start.
func (f folder) checkUser() error {
	if secret, err := os.Stat(f.path(adminKeyFile)); err == nil && owner(secret) != os.Geteuid() {
		return fmt.Errorf("the stores in %s belong to user %d: run this as that user", f, owner(secret))
	}
	return nil
}

func owner(file fs.FileInfo) int {
	stat, _ := file.Sys().(*syscall.Stat_t) // it is always that on Unix
	return int(stat.Uid)
}
