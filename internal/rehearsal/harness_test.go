package rehearsal_test

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/jmoiron/sqlx"
	"github.com/stretchr/testify/require"

	"seckill/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// A stage is a shop's stores. Its tests look at whole servers, so they take turns.
type stage struct {
	rig.Stores
	t         *testing.T
	db        *sqlx.DB
	temporary string
}

func newStage(t *testing.T) *stage {
	stores := rig.Shared(t)
	return &stage{Stores: stores, t: t, db: stores.DB(t), temporary: t.TempDir()}
}

func (s *stage) env(more ...string) []string {
	return slices.Concat(s.Env(), []string{"TMPDIR=" + s.temporary}, more)
}

// contents names every database, Redis key, NATS stream and temporary file.
func (s *stage) contents() (names []string) {
	require.NoError(s.t, s.db.Select(&names, "SHOW DATABASES"))
	keys, err := s.Redis(s.t).Keys(s.t.Context(), "*").Result()
	require.NoError(s.t, err)
	streams := s.JetStream(s.t).StreamNames(s.t.Context())
	for stream := range streams.Name() {
		names = append(names, stream)
	}
	require.NoError(s.t, streams.Err())
	files, err := filepath.Glob(filepath.Join(s.temporary, "*"))
	require.NoError(s.t, err)
	return slices.Sorted(slices.Values(slices.Concat(names, keys, files)))
}

// A run is a rehearsal under way, in a process group of its own as a terminal would start it.
type run struct {
	t      *testing.T
	cmd    *exec.Cmd
	stdout bytes.Buffer
	stderr *bufio.Reader
}

func (s *stage) start(args ...string) *run {
	r := &run{t: s.t, cmd: exec.Command(rig.Binary(s.t), append([]string{"rehearse"}, args...)...)}
	r.cmd.Env, r.cmd.Stdout = s.env("PATH="+os.Getenv("PATH"), "GORACE=atexit_sleep_ms=0"), &r.stdout
	r.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stderr, err := r.cmd.StderrPipe()
	require.NoError(s.t, err)
	r.stderr = bufio.NewReader(stderr)
	require.NoError(s.t, r.cmd.Start())
	overdue := time.AfterFunc(2*rig.Patience, func() { _ = r.cmd.Process.Kill() })
	s.t.Cleanup(func() { overdue.Reset(0) })
	return r
}

// scratch returns the scratch database's name, which is logged before the node starts.
func (r *run) scratch() string {
	line, err := r.stderr.ReadString('\n')
	require.NoError(r.t, err)
	name := regexp.MustCompile(`seckill_rehearsal_\w+`).FindString(line)
	require.NotEmpty(r.t, name, line)
	return name
}

func (r *run) signal(signal syscall.Signal) {
	require.NoError(r.t, syscall.Kill(-r.cmd.Process.Pid, signal))
}

func (r *run) wait() rig.Exit {
	stderr, err := io.ReadAll(r.stderr)
	require.NoError(r.t, err)
	_ = r.cmd.Wait() // the exit code says it
	require.NotContains(r.t, string(stderr), "DATA RACE")
	return rig.Exit{Code: r.cmd.ProcessState.ExitCode(), Stdout: r.stdout.String(), Stderr: string(stderr)}
}
