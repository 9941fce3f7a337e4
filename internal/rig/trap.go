package rig

import (
	"bytes"
	"context"
	"slices"
	"sync/atomic"
	"testing"
)

// A Trap stops one connection at one chosen step, so that a test can force a race.
//
// It is set with one or more marks, and springs on the first connection whose
// client sends them all, in that order. What it catches, and all that follows in
// the same direction, waits for Release or Drop. Either may be called in advance.
type Trap struct {
	tb      testing.TB
	marks   []string
	onReply bool
	sprung  atomic.Bool
	verdict chan bool
}

// HoldRequest catches the request with the last mark before the server sees it.
func (r *Relay) HoldRequest(marks ...string) *Trap { return r.set(marks, false) }

// HoldReply lets the request with the last mark through, and catches what the
// server sends next.
func (r *Relay) HoldReply(marks ...string) *Trap { return r.set(marks, true) }

func (r *Relay) set(marks []string, onReply bool) *Trap {
	trap := &Trap{tb: r.tb, marks: marks, onReply: onReply, verdict: make(chan bool, 1)}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.traps = append(r.traps, trap)
	return trap
}

// Sprung says whether the trap has caught something.
func (t *Trap) Sprung() bool { return t.sprung.Load() }

// Wait returns once the trap has caught something.
func (t *Trap) Wait() {
	t.tb.Helper()
	Until(t.tb, "the relay catches "+t.marks[len(t.marks)-1], t.Sprung)
}

// Release delivers what was caught, late.
func (t *Trap) Release() { t.verdict <- true }

// Drop loses what was caught, and closes its connection.
func (t *Trap) Drop() { t.verdict <- false }

func (t *Trap) hold(ctx context.Context) bool {
	t.sprung.Store(true)
	select {
	case deliver := <-t.verdict:
		return deliver
	case <-ctx.Done():
		return false
	}
}

// A link watches one connection for the marks of its relay's traps.
type link struct {
	relay     *Relay
	searches  map[*Trap]*search
	replyTrap atomic.Pointer[Trap]
}

func (l *link) admitRequest(ctx context.Context, chunk []byte) bool {
	trap := l.spring(chunk)
	if trap == nil {
		return true
	}
	if trap.onReply {
		l.replyTrap.Store(trap)
		return true
	}
	return trap.hold(ctx)
}

func (l *link) admitReply(ctx context.Context, _ []byte) bool {
	trap := l.replyTrap.Swap(nil)
	return trap == nil || trap.hold(ctx)
}

// spring takes from the relay the trap whose marks this chunk completes, if any.
func (l *link) spring(chunk []byte) *Trap {
	l.relay.mu.Lock()
	defer l.relay.mu.Unlock()
	for i, trap := range l.relay.traps {
		if l.searches == nil {
			l.searches = map[*Trap]*search{}
		}
		if l.searches[trap] == nil {
			l.searches[trap] = &search{marks: trap.marks}
		}
		if l.searches[trap].completedBy(chunk) {
			l.relay.traps = slices.Delete(l.relay.traps, i, i+1)
			return trap
		}
	}
	return nil
}

// A search finds marks in a stream, wherever its chunks happen to be split.
type search struct {
	marks []string
	tail  []byte
}

func (s *search) completedBy(chunk []byte) bool {
	text := slices.Concat(s.tail, chunk)
	for ; len(s.marks) > 0; s.marks = s.marks[1:] {
		_, after, found := bytes.Cut(text, []byte(s.marks[0]))
		if !found {
			s.tail = text[max(0, len(text)-len(s.marks[0])):]
			return false
		}
		text = after
	}
	return true
}
