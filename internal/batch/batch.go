// Package batch lets many callers share one call to a store.
//
// One call is in flight at a time. Whoever arrives meanwhile goes in the next, so a
// lone caller never waits for a timer, and the batches grow with the load. A call
// always starts after its callers arrived: none gets an answer older than their question.
package batch

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"time"
)

// The ways in which a caller goes unanswered.
var (
	ErrBusy = errors.New("too many requests are waiting")
	ErrLate = errors.New("no answer came in time")
)

// Limits bound a Batcher.
type Limits struct {
	// Size is the most callers in one batch.
	Size int
	// Waiting is the most batches that wait for their turn. Past it callers get ErrBusy, and
	// sooner if the store is slow: see isFull.
	Waiting int
	// Patience is how long after its first caller arrived a batch fails with ErrLate.
	Patience time.Duration
}

// A Batcher gathers questions of type Q and hands out answers of type A.
type Batcher[Q, A any] struct {
	limits Limits
	serve  func(context.Context, []Q) ([]A, error)

	mu      sync.Mutex
	waiting []*group[Q, A]
	running bool
	// pace is how long the last batch took.
	pace time.Duration
}

// A group is one batch. Its callers share one timer and one channel.
type group[Q, A any] struct {
	questions []Q
	deadline  time.Time
	timer     *time.Timer

	once    sync.Once
	done    chan struct{}
	answers []A
	err     error
}

// New returns a Batcher whose serve function answers each question, in order.
func New[Q, A any](limits Limits, serve func(context.Context, []Q) ([]A, error)) *Batcher[Q, A] {
	return &Batcher[Q, A]{limits: limits, serve: serve}
}

// Do asks one question, and returns within the Batcher's patience.
func (b *Batcher[Q, A]) Do(question Q) (answer A, err error) {
	g, place := b.join(question)
	if g == nil {
		return answer, ErrBusy
	}
	<-g.done
	if g.err != nil {
		return answer, g.err
	}
	return g.answers[place], nil
}

func (b *Batcher[Q, A]) join(question Q) (*group[Q, A], int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if n := len(b.waiting); n == 0 || !b.hasRoom(b.waiting[n-1]) {
		if b.isFull() {
			return nil, 0
		}
		g := &group[Q, A]{deadline: time.Now().Add(b.limits.Patience), done: make(chan struct{})}
		g.timer = time.AfterFunc(b.limits.Patience, func() { g.finish(nil, ErrLate) })
		b.waiting = append(b.waiting, g)
	}
	g := b.waiting[len(b.waiting)-1]
	g.questions = append(g.questions, question)
	if !b.running {
		b.running = true
		go b.run()
	}
	return g, len(g.questions) - 1
}

// isFull refuses a caller who would use up a third of their patience in the queue. Under
// overload, the store then works only for callers who will still be there for the answer.
func (b *Batcher[Q, A]) isFull() bool {
	return len(b.waiting) >= b.limits.Waiting || len(b.waiting) > 1 && time.Duration(len(b.waiting))*b.pace > b.limits.Patience/3
}

// hasRoom keeps newcomers out of a batch that has used half of its patience.
func (b *Batcher[Q, A]) hasRoom(g *group[Q, A]) bool {
	return len(g.questions) < b.limits.Size && time.Until(g.deadline) > b.limits.Patience/2
}

func (b *Batcher[Q, A]) run() {
	var began time.Time
	for g := b.next(0); g != nil; g = b.next(time.Since(began)) {
		began = time.Now()
		ctx, cancel := context.WithDeadline(context.Background(), g.deadline)
		if ctx.Err() == nil {
			g.finish(b.serve(ctx, g.questions))
			g.timer.Stop()
		}
		cancel()
	}
}

// next lets the goroutines that are ready to run join first. On an idle node there are
// none, and that takes no time.
func (b *Batcher[Q, A]) next(pace time.Duration) *group[Q, A] {
	runtime.Gosched()
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.pace = pace; len(b.waiting) == 0 {
		b.waiting, b.running = nil, false
		return nil
	}
	g := b.waiting[0]
	b.waiting[0], b.waiting = nil, b.waiting[1:]
	return g
}

func (g *group[Q, A]) finish(answers []A, err error) {
	g.once.Do(func() {
		g.answers, g.err = answers, err
		close(g.done)
	})
}
