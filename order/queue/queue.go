// Package queue is all of NATS: the messages that carry wins to the writer, and each
// sale's fence.
//
// A sale's fence holds the generation whose messages will still be read. A rebuild moves
// the fence and then reads the messages. So a publish that was acknowledged while the
// fence stood still is one that the writer or the next rebuild will store.
package queue

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// The bounds of the streams, in messages. A full stream of orders refuses more, and
// wins then go straight to MySQL.
const (
	maxBacklog    = 1_000_000
	maxUnreadable = 1000
)

// ErrRefused marks a failure to connect that waiting does not mend.
var ErrRefused = errors.New("NATS cannot be used")

// A Server says how to reach NATS.
type Server struct {
	// URL may list several servers, with commas.
	URL string
	// Embedded, if set, is used in place of the URL.
	Embedded nats.InProcessConnProvider
}

// A Queue is one installation's streams.
type Queue struct {
	conn      *nats.Conn
	js        jetstream.JetStream
	namespace string
	log       *slog.Logger

	// A stream's handle is only its name, so it outlives the stream being deleted and made again.
	orders, fences jetstream.Stream
	// restUntil keeps the shopper's path away from NATS for a moment after it failed there.
	restUntil atomic.Int64
}

// Connect returns a Queue that has made no stream, and is good only for Prepare and Remove.
func Connect(server Server, namespace string, log *slog.Logger) (*Queue, error) {
	conn, err := nats.Connect(server.URL, nats.Name("seckill"), nats.InProcessServer(server.Embedded),
		nats.MaxReconnects(-1), nats.IgnoreAuthErrorAbort(), nats.ReconnectWait(250*time.Millisecond),
		nats.PingInterval(2*time.Second), nats.FlusherTimeout(time.Second),
		nats.ReconnectBufSize(-1), // fail at once, rather than send long after the shopper has gone
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { log.Warn("NATS reported an error", "error", err) }))
	if _, bad := errors.AsType[*url.Error](err); bad {
		return nil, fmt.Errorf("%w: the URL must look like nats://user:password@host:4222", ErrRefused)
	}
	if errors.Is(err, nats.ErrAuthorization) {
		return nil, fmt.Errorf("%w: %w", ErrRefused, err)
	}
	if err != nil {
		return nil, err
	}
	q := &Queue{conn: conn, namespace: namespace, log: log}
	if err := q.useJetStream(); err != nil {
		conn.Close()
		return nil, err
	}
	return q, nil
}

func (q *Queue) useJetStream() (err error) {
	if on, _ := q.conn.ConnectedServerJetStream(); !on && q.conn.IsConnected() && q.conn.ConnectedClusterName() == "" {
		return fmt.Errorf("%w: JetStream is off: start nats-server with -js, or add a jetstream block to its configuration", ErrRefused)
	}
	q.js, err = jetstream.New(q.conn)
	return err
}

// Open connects, and makes the streams that are missing. Once open, it reconnects for ever.
func Open(ctx context.Context, server Server, namespace string, log *slog.Logger) (*Queue, error) {
	q, err := Connect(server, namespace, log)
	if err != nil {
		return nil, err
	}
	if err := q.open(ctx); err != nil {
		q.Close()
		return nil, err
	}
	return q, nil
}

func (q *Queue) open(ctx context.Context) (err error) {
	if err := q.Prepare(ctx); err != nil {
		return err
	}
	if q.orders, err = q.js.Stream(ctx, q.stream(orders)); err != nil {
		return err
	}
	q.fences, err = q.js.Stream(ctx, q.stream(fences))
	return err
}

// Close sends what is pending, and hangs up.
func (q *Queue) Close() { q.conn.Close() }

// Connected reports whether a server is on the line.
func (q *Queue) Connected() bool { return q.conn.IsConnected() }

// A kind is one of an installation's streams.
type kind string

const (
	orders     kind = "orders"
	fences     kind = "fences"
	unreadable kind = "unreadable"
)

func (q *Queue) stream(of kind) string {
	return "SECKILL_" + q.namespace + "_" + strings.ToUpper(string(of))
}

func (q *Queue) prefix(of kind) string { return "seckill." + q.namespace + "." + string(of) + "." }

func (q *Queue) subject(of kind, promotion int64) string {
	return q.prefix(of) + strconv.FormatInt(promotion, 10)
}

// Prepare makes the streams that are missing, with three replicas on a cluster. None
// allows direct gets, which a stale follower could answer.
func (q *Queue) Prepare(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	for _, stream := range []struct {
		kind   kind
		config jetstream.StreamConfig
	}{
		{orders, jetstream.StreamConfig{Retention: jetstream.WorkQueuePolicy, MaxMsgs: maxBacklog, Discard: jetstream.DiscardNew}},
		{fences, jetstream.StreamConfig{MaxMsgsPerSubject: 1}},
		{unreadable, jetstream.StreamConfig{MaxMsgs: maxUnreadable}},
	} {
		config := stream.config
		config.Name, config.Subjects = q.stream(stream.kind), []string{q.prefix(stream.kind) + "*"}
		if q.conn.ConnectedClusterName() != "" {
			config.Replicas = 3
		}
		_, err := q.js.Stream(ctx, config.Name)
		if errors.Is(err, jetstream.ErrStreamNotFound) {
			_, err = q.js.CreateStream(ctx, config)
		}
		if err != nil {
			return fmt.Errorf("stream %s: %w", config.Name, err)
		}
	}
	return nil
}

// Remove deletes the installation's streams, with everything in them.
func (q *Queue) Remove(ctx context.Context) (err error) {
	for _, of := range []kind{orders, fences, unreadable} {
		if failed := q.js.DeleteStream(ctx, q.stream(of)); !errors.Is(failed, jetstream.ErrStreamNotFound) {
			err = errors.Join(err, failed)
		}
	}
	return err
}
