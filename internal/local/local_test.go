package local

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const inAllThree = "kettle kettle kettle"

func TestAnAwkwardFolderKeepsItsDataAndSecrets(t *testing.T) {
	t.Chdir(t.TempDir())
	dir := filepath.Join("mei@shop's (秒杀) data: 100%", strings.Repeat("long", 30))

	first, c := open(t, dir)
	require.NoError(t, c.write(t.Context(), "kettle"))
	assert.GreaterOrEqual(t, len(first.AdminKey), 32)
	assert.NotEqual(t, first.AdminKey, first.JWTSecret)

	require.NoError(t, os.Symlink(dir, "link"))
	attached, err := Attach("link")
	require.NoError(t, err)
	assert.Equal(t, first.Access, attached)
	assert.True(t, Running("link"))

	_, err = Start(t.Context(), "link", slog.Default())
	require.ErrorContains(t, err, "another seckill is running")
	assert.Equal(t, inAllThree, c.read(t.Context()), "the refused copy disturbed nothing")

	require.NoError(t, first.Close())
	assert.False(t, Running(dir))
	assert.NoDirExists(t, filepath.Dir(c.redis.Options().Addr))

	second, c := open(t, dir)
	assert.Equal(t, first.Access, second.Access)
	assert.Equal(t, inAllThree, c.read(t.Context()))
}

func TestStoresArePrivateDurableAndStartedAgain(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	_, c := open(t, dir)
	require.NoError(t, c.write(t.Context(), "kettle"))

	entries, err := filepath.Glob(filepath.Join(dir, "*"))
	require.NoError(t, err)
	for _, path := range append(entries, filepath.Dir(c.redis.Options().Addr)) {
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.Zero(t, info.Mode().Perm()&0o077, "others can reach %s", path)
	}
	var offline bool
	require.NoError(t, c.db.GetContext(t.Context(), &offline, "SELECT @@skip_networking"))
	assert.True(t, offline)
	assert.Subset(t, c.redis.ConfigGet(t.Context(), "*").Val(),
		map[string]string{"port": "0", "appendfsync": "always", "maxmemory-policy": "noeviction"})

	mariadbPID, err := os.ReadFile(filepath.Join(dir, mariadbFolder, "mariadbd.pid"))
	require.NoError(t, err)
	for _, text := range []string{string(mariadbPID), c.redis.InfoMap(t.Context(), "server").Item("Server", "process_id")} {
		pid, err := strconv.Atoi(strings.TrimSpace(text))
		require.NoError(t, err)
		require.NoError(t, syscall.Kill(pid, syscall.SIGKILL))
		require.Eventually(t, func() bool { return syscall.Kill(pid, 0) != nil }, patience, pollEvery)
	}
	require.Eventually(t, func() bool { return c.read(t.Context()) == inAllThree }, patience, pollEvery)
}

func TestKillDuringTheInstallAndAgainAfterAWrite(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()

	installing := startHolder(t, dir)
	require.Eventually(t, func() bool {
		_, err := os.Stat(filepath.Join(dir, mariadbFolder+".new", "mysql"))
		return err == nil
	}, patience, pollEvery)
	require.NoError(t, installing.Process.Kill())
	require.NoDirExists(t, filepath.Join(dir, mariadbFolder), "the kill came too late to test anything")

	serving := startHolder(t, dir)
	serving.says(t, "written")
	require.NoError(t, serving.Process.Kill())

	orphansGone, err := folder(dir).outwaitChildren(t.Context())
	require.NoError(t, err, "children end with their parent, without waiting for a next start")
	require.NoError(t, orphansGone.Close())

	_, c := open(t, dir)
	assert.Equal(t, inAllThree, c.read(t.Context()))
}

func TestCtrlCLeavesTheStoresUpUntilClose(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	service := startHolder(t, dir)
	service.says(t, "written")

	soon, cancel := context.WithTimeout(t.Context(), 4*pollEvery)
	defer cancel()
	_, err := folder(dir).outwaitChildren(soon)
	require.ErrorContains(t, err, "still has")

	require.NoError(t, syscall.Kill(-service.Process.Pid, syscall.SIGINT))
	service.says(t, inAllThree)
	service.says(t, "<nil>")

	redisLog, err := os.ReadFile(filepath.Join(dir, "redis.log"))
	require.NoError(t, err)
	assert.Contains(t, string(redisLog), "Received SIGTERM")
	assert.NotContains(t, string(redisLog), "Received SIGINT")
}

func TestAStoreThatCannotStartSaysWhyAndFreesTheFolder(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	journal := filepath.Join(dir, redisFolder, "appendonlydir")
	require.NoError(t, os.MkdirAll(journal, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(journal, "appendonly.aof.manifest"), []byte("nonsense\n"), 0o600))

	_, err := Start(t.Context(), dir, slog.New(slog.DiscardHandler))

	require.ErrorContains(t, err, "redis-server: exit status 1")
	require.ErrorContains(t, err, "Invalid AOF manifest")
	assert.False(t, Running(dir))
}

func TestASocketFolderOpenToOthersIsRefused(t *testing.T) {
	t.Parallel()
	data, err := openFolder(t.TempDir())
	require.NoError(t, err)
	require.NoError(t, os.Mkdir(data.socketFolder(), 0o700))
	t.Cleanup(func() { _ = os.Remove(data.socketFolder()) })
	require.NoError(t, os.Chmod(data.socketFolder(), 0o755))

	_, err = Start(t.Context(), string(data), slog.Default())
	require.ErrorContains(t, err, "not a folder private")
	_, err = Attach(string(data))
	require.ErrorContains(t, err, "not a folder private")
}

func TestRootLeavesNothingInAnotherUsersFolder(t *testing.T) {
	t.Parallel()
	if os.Geteuid() != 0 {
		t.Skip("only root can give a file away")
	}
	data := folder(t.TempDir())
	require.NoError(t, data.makeSecrets())
	require.NoError(t, os.Chown(data.path(adminKeyFile), 12345, 12345))

	_, err := Start(t.Context(), string(data), slog.Default())

	require.ErrorContains(t, err, "belong to user 12345")
	entries, err := os.ReadDir(string(data))
	require.NoError(t, err)
	assert.Len(t, entries, 2, "only the secrets")
}

func TestAnUnusedFolderIsNamedAndLeftAlone(t *testing.T) {
	t.Parallel()
	empty := t.TempDir()
	for _, dir := range []string{empty, filepath.Join(empty, "absent")} {
		_, err := Attach(dir)
		require.ErrorContains(t, err, "run `seckill serve` first")
		assert.False(t, Running(dir))
	}
	entries, err := os.ReadDir(empty)
	require.NoError(t, err)
	assert.Empty(t, entries)
}

func TestAChildFindsTheFilesThatItsSettingsName(t *testing.T) {
	t.Parallel()
	child, err := StartChild(filepath.Join(t.TempDir(), "log"), []string{"SSL_CERT_FILE=child.go"}, "/bin/sh", "-c", `test -f "$SSL_CERT_FILE"`)
	require.NoError(t, err)
	<-child.Exited()
	assert.NoError(t, child.Stop())
}

func TestMissingProgramsAreNamedWithTheirPackages(t *testing.T) {
	t.Parallel()
	bin := t.TempDir()
	require.NoError(t, os.Symlink("/bin/sh", filepath.Join(bin, "mariadbd")))

	_, err := findPrograms([]string{bin})

	require.ErrorContains(t, err, "need redis-server, mariadb-install-db: run `apt-get install")
}
