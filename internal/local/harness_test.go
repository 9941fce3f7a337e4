package local

import (
	"bufio"
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"testing"
	"time"

	"github.com/jmoiron/sqlx"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
)

const (
	patience = time.Minute
	// holdVariable makes the test binary a holder of the folder that it names.
	holdVariable = "LOCAL_TEST_HOLD"
)

func TestMain(m *testing.M) {
	if dir := os.Getenv(holdVariable); dir != "" {
		fmt.Println(hold(dir))
		return
	}
	m.Run()
}

// hold acts as a service does: it writes, and after Ctrl-C it still reads before it closes.
func hold(dir string) error {
	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	stores, err := Start(interrupted, dir, slog.Default())
	if err != nil {
		return err
	}
	c, err := connect(stores)
	if err != nil {
		return err
	}
	if err := c.write(interrupted, "kettle"); err != nil {
		return err
	}
	fmt.Println("written")
	<-interrupted.Done()
	fmt.Println(c.read(context.Background()))
	c.close()
	return stores.Close()
}

// holder is another process that holds a folder, in a process group as a terminal's job is.
type holder struct {
	*exec.Cmd
	lines *bufio.Scanner
}

func startHolder(t *testing.T, dir string) holder {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), os.Args[0])
	cmd.Env = append(os.Environ(), holdVariable+"="+dir)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	return holder{cmd, bufio.NewScanner(out)}
}

func (h holder) says(t *testing.T, want string) {
	t.Helper()
	require.True(t, h.lines.Scan(), "the holder ended early")
	require.Equal(t, want, h.lines.Text())
}

// clients reach all three stores.
type clients struct {
	db    *sqlx.DB
	redis *redis.Client
	queue jetstream.JetStream
}

func open(t *testing.T, dir string) (*Stores, clients) {
	t.Helper()
	stores, err := Start(t.Context(), dir, slog.New(slog.NewTextHandler(t.Output(), nil)))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, stores.Close()) })
	c, err := connect(stores)
	require.NoError(t, err)
	t.Cleanup(c.close)
	return stores, c
}

func connect(stores *Stores) (clients, error) {
	db, err := sqlx.Connect("mysql", stores.MySQLDSN)
	if err != nil {
		return clients{}, err
	}
	options, err := redis.ParseURL(stores.RedisURL)
	if err != nil {
		return clients{}, err
	}
	conn, err := nats.Connect("", nats.InProcessServer(stores.NATS))
	if err != nil {
		return clients{}, err
	}
	queue, err := jetstream.New(conn)
	return clients{db, redis.NewClient(options), queue}, err
}

func (c clients) close() {
	_, _ = c.db.Close(), c.redis.Close()
	c.queue.Conn().Close()
}

func (c clients) write(ctx context.Context, word string) error {
	if _, err := c.db.ExecContext(ctx, "CREATE TABLE words AS SELECT ? AS word", word); err != nil {
		return err
	}
	if err := c.redis.Set(ctx, "word", word, 0).Err(); err != nil {
		return err
	}
	if _, err := c.queue.CreateStream(ctx, jetstream.StreamConfig{Name: "words"}); err != nil {
		return err
	}
	_, err := c.queue.Publish(ctx, "words", []byte(word))
	return err
}

// read gives what each store holds, or the first error.
func (c clients) read(ctx context.Context) string {
	var row string
	if err := c.db.GetContext(ctx, &row, "SELECT word FROM words"); err != nil {
		return err.Error()
	}
	key, err := c.redis.Get(ctx, "word").Result()
	if err != nil {
		return err.Error()
	}
	stream, err := c.queue.Stream(ctx, "words")
	if err != nil {
		return err.Error()
	}
	message, err := stream.GetMsg(ctx, 1)
	if err != nil {
		return err.Error()
	}
	return fmt.Sprintf("%s %s %s", row, key, message.Data)
}
