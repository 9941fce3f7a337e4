package api_test

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/rig"
)

// blocks returns a guide's fenced blocks by language.
func blocks(guide string) map[string][]string {
	found := map[string][]string{}
	for _, block := range regexp.MustCompile("(?ms)^```(\\w+)\n(.*?)^```").FindAllStringSubmatch(guide, -1) {
		found[block[1]] = append(found[block[1]], block[2])
	}
	return found
}

// The guide runs as it is written, but on free ports and the test's own stores.
func TestIntegrationGuideWorksWhenPasted(t *testing.T) {
	t.Parallel()
	root, dir := rig.Root(t), t.TempDir()
	text, err := os.ReadFile(filepath.Join(root, "docs", "integration.md"))
	require.NoError(t, err)
	guide := blocks(strings.NewReplacer("127.0.0.1:8080", rig.FreeAddr(t), "127.0.0.1:9090", rig.FreeAddr(t)).Replace(string(text)))
	require.NotEmpty(t, guide["text"])

	for name, target := range map[string]string{"seckill": rig.Binary(t), "go.mod": root + "/go.mod", "go.sum": root + "/go.sum"} {
		require.NoError(t, os.Symlink(target, filepath.Join(dir, name)))
	}
	require.NoError(t, os.Mkdir(filepath.Join(dir, "receiver"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "receiver", "main.go"), []byte(guide["go"][0]), 0o600))

	ctx, cancel := context.WithTimeout(t.Context(), 4*rig.Patience)
	defer cancel()
	var stdout, stderr bytes.Buffer
	shell := exec.CommandContext(ctx, "bash", "-eu", "-o", "pipefail", "-c", strings.Join(guide["sh"], "\n"))
	shell.Dir, shell.Stdout, shell.Stderr, shell.WaitDelay = dir, &stdout, &stderr, time.Second
	shell.Env = slices.Concat(
		slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "SECKILL_") }),
		rig.Shared(t).Env(), []string{"PATH=" + dir + ":" + os.Getenv("PATH")})
	// A step that fails leaves the node running, in the shell's own process group.
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	require.NoError(t, shell.Start())
	if err = shell.Wait(); err != nil {
		_ = syscall.Kill(-shell.Process.Pid, syscall.SIGKILL)
	}

	log, _ := os.ReadFile(filepath.Join(dir, "seckill.log")) // There is none if the first step failed.
	require.NoError(t, err, "%s\n%s\n%s", &stdout, &stderr, log)
	assert.NotContains(t, string(log), "DATA RACE")
	for _, shown := range guide["text"] {
		assert.Contains(t, stdout.String(), shown)
	}
}
