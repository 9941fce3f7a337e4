// Package rig starts what tests run against: real Redis, MySQL and NATS servers,
// relays that disturb the traffic to them, and nodes of the real seckill binary.
//
// Everything listens on loopback and ends with the test that started it, except
// the servers behind [Shared], which end with the test process. A package that
// uses the rig therefore needs
//
//	func TestMain(m *testing.M) { rig.Main(m) }
//
// SECKILL_TEST_REDIS, SECKILL_TEST_MYSQL and SECKILL_TEST_NATS each name a server
// program to use. The defaults are redis-server, mariadbd, and the version of
// NATS that seckill embeds.
package rig

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Patience bounds every wait. It is long because it only decides how soon a
// broken test fails, and a busy machine must not fail a sound one.
const Patience = 45 * time.Second

var atExit struct {
	sync.Mutex
	armed    bool
	cleanups []func()
}

// Main runs a package's tests and then stops the servers that they shared.
func Main(m *testing.M) {
	atExit.armed = true
	m.Run()
	for _, cleanup := range slices.Backward(atExit.cleanups) {
		cleanup()
	}
}

// MainWith is Main for tests that mostly wait, so that more of them fit at once than
// there are cores. A -parallel on the command line overrides it.
func MainWith(m *testing.M, parallel int) {
	if err := flag.Set("test.parallel", strconv.Itoa(parallel)); err != nil {
		panic(err)
	}
	Main(m)
}

// lasting lends a test to something that outlives it: clean-ups wait for Main.
type lasting struct{ testing.TB }

func (l lasting) Cleanup(cleanup func()) {
	require.True(l, atExit.armed, "this package's TestMain must call rig.Main")
	atExit.Lock()
	defer atExit.Unlock()
	atExit.cleanups = append(atExit.cleanups, cleanup)
}

// once makes a value for the whole test process, at the first test that asks.
// Unlike sync.Once it tries again after a failure, so that each test is told why.
type once[T any] struct {
	mu    sync.Mutex
	done  bool
	value T
}

func (o *once[T]) get(tb testing.TB, create func(testing.TB) T) T {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.done {
		o.value = create(lasting{tb})
		o.done = true
	}
	return o.value
}

// Lasting returns a function that gives every test the same value. What create starts
// ends with the test process, so no test may break it.
func Lasting[T any](create func(testing.TB) T) func(testing.TB) T {
	var made once[T]
	return func(tb testing.TB) T { return made.get(tb, create) }
}

// Until waits for a condition, and fails the test if it does not come. The
// condition runs on the caller's goroutine, so it may use require.
func Until(tb testing.TB, what string, condition func() bool) {
	tb.Helper()
	deadline := time.Now().Add(Patience)
	for pause := 2 * time.Millisecond; !condition(); pause = min(2*pause, 50*time.Millisecond) {
		if time.Now().After(deadline) {
			tb.Fatalf("waited %s in vain until %s", Patience, what)
		}
		time.Sleep(pause)
	}
}

// WriteFile writes a file in a folder of its own, and returns its path.
func WriteFile(tb testing.TB, name, text string) string {
	path := filepath.Join(tempDir(tb), name)
	require.NoError(tb, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// tempDir stands in for tb.TempDir, which would not honour lasting.
func tempDir(tb testing.TB) string {
	dir, err := os.MkdirTemp("", "seckill-rig-") //nolint:usetesting // see above
	require.NoError(tb, err)
	tb.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}
