package rig

import (
	"context"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// A Relay carries TCP connections to one server, and disturbs them on demand.
// Its methods may be called from any goroutine.
type Relay struct {
	Addr string

	tb testing.TB

	mu      sync.Mutex
	target  string
	down    bool
	delay   time.Duration
	stalled chan struct{} // closed when the stall is over; nil without one
	traps   []*Trap
	era     context.Context // ends to close the connections made so far
	endEra  context.CancelFunc
}

// StartRelay starts a relay to the server at target.
func StartRelay(tb testing.TB, target string) *Relay {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(tb, err)
	r := &Relay{Addr: listener.Addr().String(), tb: tb, target: target}
	r.era, r.endEra = context.WithCancel(context.Background())
	tb.Cleanup(func() {
		_ = listener.Close()
		r.Cut()
	})
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go r.serve(client)
		}
	}()
	return r
}

// Cut closes every connection, and each new one until Restore: the server seems down.
func (r *Relay) Cut() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.down = true
	r.closeConnections()
}

// Stall holds all traffic until Restore: the server seems frozen.
func (r *Relay) Stall() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stalled == nil {
		r.stalled = make(chan struct{})
	}
}

// Delay holds everything for d, each way, until Restore: the server seems slow.
func (r *Relay) Delay(d time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.delay = d
}

// Restore undoes Cut, Stall and Delay. What was held is delivered.
func (r *Relay) Restore() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stalled != nil {
		close(r.stalled)
	}
	r.down, r.delay, r.stalled = false, 0, nil
}

// Point closes every connection and leads new ones to target, as a failover does.
func (r *Relay) Point(target string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.target = target
	r.closeConnections()
}

func (r *Relay) closeConnections() {
	r.endEra()
	r.era, r.endEra = context.WithCancel(context.Background())
}

func (r *Relay) serve(client net.Conn) {
	defer func() { _ = client.Close() }()
	r.mu.Lock()
	target, down, era := r.target, r.down, r.era
	r.mu.Unlock()
	if down {
		return
	}
	server, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	defer func() { _ = server.Close() }()

	ctx, hangUp := context.WithCancel(era)
	defer hangUp()
	link := &link{relay: r}
	go func() { r.carry(ctx, client, server, link.admitRequest); hangUp() }()
	go func() { r.carry(ctx, server, client, link.admitReply); hangUp() }()
	<-ctx.Done()
}

// carry copies one direction until either end closes or admit refuses a chunk.
func (r *Relay) carry(ctx context.Context, from, to net.Conn, admit func(context.Context, []byte) bool) {
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil || !admit(ctx, buffer[:n]) || !r.linger(ctx) {
			return
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}

// linger sits out the relay's delay and stall, and says whether the connection survived.
func (r *Relay) linger(ctx context.Context) bool {
	r.mu.Lock()
	delay, stalled := r.delay, r.stalled
	r.mu.Unlock()
	time.Sleep(delay)
	if stalled != nil {
		select {
		case <-stalled:
		case <-ctx.Done():
		}
	}
	return ctx.Err() == nil
}
