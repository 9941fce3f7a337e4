// Package batch lets many callers share one call to a store.
//
// Whoever arrives while a call is in flight goes in the next, so a lone caller never waits
// for a timer, and the batches grow with the load. A call always starts after its callers
// arrived: none gets an answer older than their question.
package batch

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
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
	// Abreast is how many more calls may be in flight beside the one. Only a full batch takes
	// such a place, since it gains nothing by waiting.
	Abreast int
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
	// answered counts the calls that went well.
	answered atomic.Int64

	mu      sync.Mutex
	waiting []*group[Q, A]
	// running is how many calls are in flight, and width how many may be.
	running, width int
	// pace is how long a call takes, going by the last.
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
	return &Batcher[Q, A]{limits: limits, serve: serve, width: 1 + limits.Abreast}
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
	if b.running == 0 || len(g.questions) == b.limits.Size && b.running < b.width {
		b.running++
		go b.run()
	}
	return g, len(g.questions) - 1
}

// isFull refuses a caller who would use up a third of their patience in the queue. Under
// overload, the store then works only for callers who will still be there for the answer.
func (b *Batcher[Q, A]) isFull() bool {
	// The calls far beyond the width will not be followed by others.
	queue, abreast := len(b.waiting), max(1, min(b.running, 2*b.width))
	return queue >= b.limits.Waiting || queue > 1 && time.Duration(queue)*b.pace/time.Duration(abreast) > b.limits.Patience/3
}

// hasRoom keeps newcomers out of a batch that has used half of its patience.
func (b *Batcher[Q, A]) hasRoom(g *group[Q, A]) bool {
	return len(g.questions) < b.limits.Size && time.Until(g.deadline) > b.limits.Patience/2
}

func (b *Batcher[Q, A]) run() {
	for g := b.next(); g != nil; g = b.next() {
		began, before := time.Now(), b.answered.Load()
		ctx, cancel := context.WithDeadline(context.Background(), g.deadline)
		answers, err := b.serve(ctx, g.questions)
		cancel()
		g.finish(answers, err)
		g.timer.Stop()
		if err == nil {
			b.adapt(time.Since(began), int(b.answered.Add(1)-before))
		} else if time.Until(g.deadline) <= 0 {
			b.adapt(b.limits.Patience/2, 1)
		}
	}
}

// adapt allows as many calls in flight as the store gets through in half the patience, going
// by how many it answered during the last one. More would queue up there until their callers have left.
func (b *Batcher[Q, A]) adapt(pace time.Duration, answered int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.pace = pace
	b.width = min(1+b.limits.Abreast, int(time.Duration(answered)*b.limits.Patience/2/max(pace, 1)))
}

func (b *Batcher[Q, A]) nextIsFull() bool {
	return len(b.waiting) > 0 && len(b.waiting[0].questions) == b.limits.Size
}

// next returns the batch to serve, or nil if this goroutine is not needed any more.
func (b *Batcher[Q, A]) next() *group[Q, A] {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.nextIsFull() {
		// The goroutines that are ready to run may join first. On an idle node that takes no time.
		b.mu.Unlock()
		runtime.Gosched()
		b.mu.Lock()
	}
	// A batch that would run out of time on its way only takes the store's from the next.
	for len(b.waiting) > 0 && time.Until(b.waiting[0].deadline) <= min(b.pace, b.limits.Patience/2) {
		b.pop().finish(nil, ErrLate)
	}
	if len(b.waiting) == 0 || b.running > 1 && (b.running > b.width || !b.nextIsFull()) {
		if b.running--; b.running == 0 {
			b.waiting, b.pace, b.width = nil, 0, 1+b.limits.Abreast
		}
		return nil
	}
	return b.pop()
}

func (b *Batcher[Q, A]) pop() *group[Q, A] {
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
