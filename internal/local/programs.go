package local

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// programs are the paths of what the local stores run.
type programs struct {
	redis, mariadb, mariadbInstall string
}

// programFolders is PATH, and then where packages put servers without their
// being on an ordinary user's PATH.
func programFolders() []string {
	return append(filepath.SplitList(os.Getenv("PATH")),
		"/usr/sbin", "/usr/libexec", "/usr/local/sbin", "/usr/local/bin", "/opt/homebrew/bin")
}

func findPrograms(folders []string) (programs, error) {
	var missing []string
	find := func(name string) string {
		for _, dir := range folders {
			// Children start in their own folders, where a relative path means something else.
			if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(dir) {
				return path
			}
		}
		missing = append(missing, name)
		return ""
	}
	found := programs{redis: find("redis-server"), mariadb: find("mariadbd"), mariadbInstall: find("mariadb-install-db")}
	if len(missing) > 0 {
		return programs{}, fmt.Errorf("local stores need %s: run `apt-get install redis-server mariadb-server` or `brew install redis mariadb`, "+
			"or name your own servers in SECKILL_MYSQL_DSN, SECKILL_REDIS_URL and SECKILL_NATS_URL", strings.Join(missing, ", "))
	}
	return found, nil
}
