package rig

import (
	"cmp"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/require"
)

var seckillProgram, natsProgram once[string]

// Binary is the path of seckill, built from this checkout, with the race
// detector if the test has it.
func Binary(tb testing.TB) string {
	return seckillProgram.get(tb, func(tb testing.TB) string {
		dependOnSources(tb)
		info, _ := debug.ReadBuildInfo()
		if slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
			return build(tb, "seckill-race", "-race", "./cmd/seckill")
		}
		return build(tb, "seckill", "./cmd/seckill")
	})
}

// RedisProgram is the path of the Redis or Valkey server under test.
func RedisProgram(tb testing.TB) string {
	return installed(tb, cmp.Or(os.Getenv("SECKILL_TEST_REDIS"), "redis-server"))
}

// MySQLProgram is the path of the MariaDB or MySQL server under test.
func MySQLProgram(tb testing.TB) string {
	return installed(tb, cmp.Or(os.Getenv("SECKILL_TEST_MYSQL"), "mariadbd"))
}

// NATSProgram is the path of the NATS server under test.
func NATSProgram(tb testing.TB) string {
	if name := os.Getenv("SECKILL_TEST_NATS"); name != "" {
		return installed(tb, name)
	}
	return natsProgram.get(tb, func(tb testing.TB) string {
		return build(tb, "nats-server", "github.com/nats-io/nats-server/v2")
	})
}

// installed also looks in /usr/sbin, where Debian keeps servers off an ordinary
// user's PATH.
func installed(tb testing.TB, name string) string {
	path, err := exec.LookPath(name)
	if err != nil {
		path, err = exec.LookPath(filepath.Join("/usr/sbin", name))
	}
	require.NoError(tb, err, "%s is not installed; make test installs what the tests need", name)
	return path
}

// build keeps its programs in bin/test, where go build finds them up to date and
// spares every later test process the link.
func build(tb testing.TB, name string, args ...string) string {
	root := Root(tb)
	path := filepath.Join(root, "bin", "test", name)
	require.NoError(tb, os.MkdirAll(filepath.Dir(path), 0o750))
	lock := flock.New(path + ".lock")
	require.NoError(tb, lock.Lock())
	defer func() { _ = lock.Unlock() }()

	cmd := exec.Command("go", append([]string{"build", "-buildvcs=false", "-o", path}, args...)...)
	cmd.Dir = root
	output, err := cmd.CombinedOutput()
	require.NoError(tb, err, "building %s:\n%s", name, output)
	return path
}

// Root is the top folder of the checkout.
func Root(tb testing.TB) string {
	goMod, err := exec.Command("go", "env", "GOMOD").Output()
	require.NoError(tb, err)
	return filepath.Dir(strings.TrimSpace(string(goMod)))
}

// dependOnSources lists every source folder. go test reuses a result while the
// files that the test opened are unchanged, and cannot see what a child built.
func dependOnSources(tb testing.TB) {
	root := Root(tb)
	require.NoError(tb, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && filepath.Dir(path) == root &&
			slices.Contains([]string{".git", ".tools", "bin", "data", "dist"}, entry.Name()) {
			return fs.SkipDir
		}
		return err
	}))
}
