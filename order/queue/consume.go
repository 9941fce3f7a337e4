package queue

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"seckill/internal/clock"
	"seckill/internal/metrics"
	"seckill/order"
)

const (
	consumerName = "writer"
	// Prefetch is how many messages a node asks for ahead.
	Prefetch = 256
	// checkEvery is how often a node makes sure that its consumer still works.
	checkEvery = 2 * time.Second
)

// A Delivery is a message that is delivered again unless it is acknowledged.
type Delivery struct {
	Wins    order.Wins
	message jetstream.Msg
}

// Ack says that the wins need no more care. If it is lost, they come again, which is harmless.
func (d Delivery) Ack() { _ = d.message.Ack() }

// Retry asks for the message again in a moment.
func (d Delivery) Retry() { _ = d.message.NakWithDelay(time.Second) }

// Consume calls deliver with each message until the context ends, through any fault of NATS.
func (q *Queue) Consume(ctx context.Context, deliver func(Delivery)) {
	for failing := false; ; {
		started, err := q.consume(ctx, deliver)
		if clock.Sleep(ctx, 250*time.Millisecond) != nil {
			return
		}
		if started || !failing {
			q.log.Warn("the writer cannot read from NATS, and keeps trying", "error", err)
		}
		failing = true
	}
}

func (q *Queue) consume(ctx context.Context, deliver func(Delivery)) (started bool, err error) {
	consumer, err := q.consumer(ctx)
	if err != nil {
		return false, err
	}
	broken := make(chan error, 1)
	flow, err := consumer.Consume(func(message jetstream.Msg) { q.receive(ctx, message, deliver) },
		jetstream.PullMaxMessages(Prefetch), jetstream.PullExpiry(3*time.Second), jetstream.PullHeartbeat(time.Second),
		jetstream.ConsumeErrHandler(func(_ jetstream.ConsumeContext, err error) {
			select {
			case broken <- err:
			default:
			}
		}))
	if err != nil {
		return false, err
	}
	closed := flow.Closed()
	defer func() {
		flow.Stop()
		select {
		case <-closed:
		case <-time.After(patience):
		}
	}()
	for check := time.Tick(checkEvery); err == nil; {
		select {
		case err = <-broken:
		case <-closed:
			err = errors.New("the consumer has ended")
		case <-ctx.Done():
			err = ctx.Err()
		case <-check:
			_, err = q.consumer(ctx)
		}
	}
	return true, err
}

// consumer returns the durable consumer, making it and its stream again if need be.
func (q *Queue) consumer(ctx context.Context) (jetstream.Consumer, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*patience)
	defer cancel()
	consumer, err := q.js.Consumer(ctx, q.stream(orders), consumerName)
	if errors.Is(err, jetstream.ErrConsumerNotFound) || errors.Is(err, jetstream.ErrStreamNotFound) {
		if err := q.Prepare(ctx); err != nil {
			return nil, err
		}
		return q.js.CreateOrUpdateConsumer(ctx, q.stream(orders), jetstream.ConsumerConfig{
			Durable: consumerName, AckPolicy: jetstream.AckExplicitPolicy, MaxAckPending: 16 * Prefetch,
			AckWait:    5 * time.Second, // how long a frozen writer keeps its messages
			MaxDeliver: -1,              // an outage of MySQL may last any time
		})
	}
	if err != nil {
		return nil, err
	}
	stream, err := q.js.Stream(ctx, q.stream(orders))
	if err != nil {
		return nil, err
	}
	if q.isAhead(consumer.CachedInfo(), stream.CachedInfo().State) {
		return nil, errors.Join(errors.New("the consumer is ahead of its stream"), stream.DeleteConsumer(ctx, consumerName))
	}
	return consumer, nil
}

// isAhead reports whether the stream came back from a crash behind its consumer, which then
// silently passes over messages until the stream has caught up.
//
// Once it has, the only sign is a message that outlasts its acknowledgement. Any message
// does that for a moment, so it must be the same one as at the last look.
func (q *Queue) isAhead(consumer *jetstream.ConsumerInfo, stream jetstream.StreamState) bool {
	suspect := q.passedOver
	if q.passedOver = 0; stream.Msgs > 0 && stream.FirstSeq <= consumer.AckFloor.Stream {
		q.passedOver = stream.FirstSeq
	}
	return consumer.Delivered.Stream > stream.LastSeq || suspect != 0 && suspect == q.passedOver
}

func (q *Queue) receive(ctx context.Context, message jetstream.Msg, deliver func(Delivery)) {
	wins, unreadableBecause := order.DecodeWins(message.Data())
	delivery := Delivery{Wins: wins, message: message}
	if unreadableBecause == nil {
		deliver(delivery)
		return
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	err := q.Prepare(ctx)
	if err == nil {
		_, err = q.js.Publish(ctx, q.prefix(unreadable)+"message", message.Data())
	}
	if err != nil {
		delivery.Retry()
		return
	}
	metrics.Unreadable.Inc()
	q.log.Error("set aside a message that cannot be read", "stream", q.stream(unreadable), "error", unreadableBecause)
	delivery.Ack()
}
