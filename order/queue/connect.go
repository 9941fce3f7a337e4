package queue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"seckill/internal/endpoint"
)

// ErrRefused marks a failure to connect that waiting does not mend.
var ErrRefused = errors.New("NATS cannot be used")

// A Server says how to reach NATS.
type Server struct {
	// URL may list several servers, with commas, and end with ?replicas=N.
	URL string
	// Embedded, if set, is used in place of the URL.
	Embedded nats.InProcessConnProvider
}

// read returns the servers' URLs, each with the scheme and the login of the first if it has
// none, and the copies that a stream is to have on a cluster.
func (s Server) read() (urls string, replicas int, err error) {
	if s.Embedded != nil {
		return "", 1, nil
	}
	var list []string
	first, copies := &url.URL{Scheme: "nats"}, "3"
	// A comma before the first @ is the password's.
	login := strings.Index(s.URL, "@") + 1
	texts := strings.Split(strings.TrimRight(s.URL[login:], ", "), ",")
	texts[0] = s.URL[:login] + texts[0]
	for i, text := range texts {
		if text = strings.TrimSpace(text); !strings.Contains(text, "://") {
			text = first.Scheme + "://" + text
		}
		address, err := endpoint.Parse(text, "nats", "tls", "ws", "wss")
		if err != nil {
			return "", 0, err
		}
		if i == 0 {
			first = address
		}
		copies = cmp.Or(address.Query().Get("replicas"), copies)
		address.User, address.RawQuery = cmp.Or(address.User, first.User), ""
		list = append(list, strings.ReplaceAll(address.String(), ",", "%2C"))
	}
	if replicas, err = strconv.Atoi(copies); err != nil || replicas < 1 || replicas > 5 {
		return "", 0, errors.New("replicas must be from 1 to 5")
	}
	return strings.Join(list, ","), replicas, nil
}

// Connect returns a Queue that has made no stream, and is good only for Prepare and Remove.
func Connect(server Server, namespace string, log *slog.Logger) (*Queue, error) {
	urls, replicas, err := server.read()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrRefused, err)
	}
	conn, err := nats.Connect(urls, nats.Name("seckill"), nats.InProcessServer(server.Embedded),
		nats.MaxReconnects(-1), nats.IgnoreAuthErrorAbort(), nats.ReconnectWait(250*time.Millisecond),
		nats.PingInterval(2*time.Second), nats.FlusherTimeout(time.Second),
		nats.ReconnectBufSize(-1), // fail at once, rather than send long after the shopper has gone
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { log.Warn("NATS reported an error", "error", err) }))
	if err != nil {
		return nil, explain(err)
	}
	q := &Queue{conn: conn, namespace: namespace, replicas: replicas, log: log}
	if err := q.useJetStream(); err != nil {
		conn.Close()
		return nil, err
	}
	return q, nil
}

func (q *Queue) useJetStream() (err error) {
	// In a cluster, JetStream may run on other servers than this one.
	if on, _ := q.conn.ConnectedServerJetStream(); !on && q.conn.ConnectedClusterName() == "" && q.conn.IsConnected() {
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
		return nil, explain(err)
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

// explain marks the failures that are there to stay, and says what silence may mean.
func explain(err error) error {
	switch {
	case errors.Is(err, nats.ErrAuthorization), errors.Is(err, nats.ErrSecureConnWanted), endpoint.IsUntrusted(err),
		errors.Is(err, nats.ErrMixingWebsocketSchemes), errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount):
		return fmt.Errorf("%w: %w", ErrRefused, err)
	case errors.Is(err, nats.ErrNoResponders), errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("JetStream does not answer; it may be off, forbidden to this user, or without a leader: %w", err)
	}
	return err
}
