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

// A Queue is one installation's streams.
type Queue struct {
	conn      *nats.Conn
	js        jetstream.JetStream
	namespace string
	replicas  int
	log       *slog.Logger

	// A stream's handle is only its name, so it outlives the stream being deleted and made again.
	orders, fences jetstream.Stream
	// failed is when NATS last failed on the shopper's path, which then keeps away for a moment.
	failed atomic.Pointer[time.Time]
	// passedOver is a message that the consumer seemed to have missed. Only Consume touches it.
	passedOver uint64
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

// Prepare makes the streams that are missing. None allows direct gets, which a stale
// follower could answer.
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
		_, err := q.js.Stream(ctx, config.Name)
		if errors.Is(err, jetstream.ErrStreamNotFound) {
			err = q.create(ctx, config)
		}
		if err != nil {
			return fmt.Errorf("stream %s: %w", config.Name, err)
		}
	}
	return nil
}

// The server's error codes that the client has no names for.
const (
	codeNoPeers      jetstream.ErrorCode = 10005
	codeNoResources  jetstream.ErrorCode = 10023
	codeNotClustered jetstream.ErrorCode = 10074
)

// create never settles for fewer replicas on a cluster: the missing server may only be
// starting, and the stream would stay that way for good.
func (q *Queue) create(ctx context.Context, config jetstream.StreamConfig) error {
	config.Replicas = q.replicas
	_, err := q.js.CreateStream(ctx, config)
	refusal, refused := errors.AsType[*jetstream.APIError](err)
	switch {
	case !refused || config.Replicas == 1:
	case refusal.ErrorCode == codeNotClustered:
		config.Replicas = 1
		_, err = q.js.CreateStream(ctx, config)
	case refusal.ErrorCode == codeNoPeers || refusal.ErrorCode == codeNoResources:
		err = fmt.Errorf("it needs %d JetStream servers that are up; for a smaller cluster, end the URL with ?replicas=1: %w", config.Replicas, err)
	}
	return err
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
