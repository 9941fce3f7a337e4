package queue

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// patience bounds a call to NATS that no shopper is waiting for.
const patience = 2 * time.Second

// Fence returns a sale's fence, read from the stream's leader. It is 0 if there is none.
func (q *Queue) Fence(ctx context.Context, promotion int64) (int64, error) {
	generation, _, err := q.readFence(ctx, promotion)
	return generation, err
}

func (q *Queue) readFence(ctx context.Context, promotion int64) (generation int64, sequence uint64, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	message, err := q.fences.GetLastMsgForSubject(ctx, q.subject(fences, promotion))
	if isAbsent(err) {
		return 0, 0, nil
	}
	if err != nil {
		return 0, 0, err
	}
	// Anything but a number is no fence, and the next move replaces it.
	generation, _ = strconv.ParseInt(string(message.Data), 10, 64)
	return generation, message.Sequence, nil
}

// MoveFence raises a sale's fence. It never lowers one, so a rebuild that was frozen and
// overtaken does no harm when it resumes.
func (q *Queue) MoveFence(ctx context.Context, promotion, generation int64) error {
	if err := q.Prepare(ctx); err != nil {
		return err
	}
	current, sequence, err := q.readFence(ctx, promotion)
	if err != nil || current >= generation {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	_, err = q.js.Publish(ctx, q.subject(fences, promotion), strconv.AppendInt(nil, generation, 10),
		jetstream.WithExpectLastSequencePerSubject(sequence))
	return err
}

// Fenced lists the promotions that have a fence.
func (q *Queue) Fenced(ctx context.Context) ([]int64, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	// Info writes to its handle, so it gets one of its own.
	stream, err := q.js.Stream(ctx, q.stream(fences))
	if isAbsent(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(q.prefix(fences)+"*"))
	if err != nil {
		return nil, err
	}
	var promotions []int64
	for subject := range info.State.Subjects {
		if id, err := strconv.ParseInt(strings.TrimPrefix(subject, q.prefix(fences)), 10, 64); err == nil {
			promotions = append(promotions, id)
		}
	}
	return promotions, nil
}

// Forget removes the messages and the fence of a sale that is settled or deleted.
func (q *Queue) Forget(ctx context.Context, promotion int64) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := q.orders.Purge(ctx, jetstream.WithPurgeSubject(q.subject(orders, promotion))); err != nil {
		return err
	}
	return q.fences.Purge(ctx, jetstream.WithPurgeSubject(q.subject(fences, promotion)))
}

func isAbsent(err error) bool {
	return errors.Is(err, jetstream.ErrMsgNotFound) || errors.Is(err, jetstream.ErrStreamNotFound)
}
