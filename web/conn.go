package web

import (
	"errors"
	"net"
	"os"
	"sync"
	"time"
)

const (
	// slack is how much later than asked a deadline may strike.
	slack = time.Second
	// watchAfter is how long a request runs before its connection is watched for a hang-up.
	watchAfter = 200 * time.Millisecond
)

// thrifty hands out connections that spare the kernel and the runtime what a quick request
// does not need. For each request net/http moves its deadlines six times, and starts a read
// only to notice a hang-up. Together that is about 6% of a node's time in a rush.
type thrifty struct{ net.Listener }

func (l thrifty) Accept() (net.Conn, error) {
	accepted, err := l.Listener.Accept()
	tcp, ok := accepted.(*net.TCPConn)
	if !ok {
		return accepted, err
	}
	c := &conn{TCPConn: tcp, opened: time.Now(), moved: make(chan struct{}, 1), watch: time.NewTimer(watchAfter)}
	c.reading.set, c.writing.set = tcp.SetReadDeadline, tcp.SetWriteDeadline
	return c, nil
}

// A conn behaves as its TCPConn does, only later: deadlines by up to slack, and a read
// without one by watchAfter.
type conn struct {
	*net.TCPConn
	opened           time.Time
	reading, writing deadline
	moved            chan struct{}
	watch            *time.Timer
}

// A deadline reaches the socket only when a call needs it, and is not there already.
type deadline struct {
	set func(time.Time) error

	mu              sync.Mutex
	wanted, applied time.Time
	inUse           bool
}

func (d *deadline) move(to time.Time) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.wanted = to
	return d.apply()
}

func (d *deadline) get() time.Time {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.wanted
}

func (d *deadline) use(inUse bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.inUse = inUse
	_ = d.apply() // it fails only on a closed socket, and then so does the call
}

func (d *deadline) apply() error {
	if late := d.applied.Sub(d.wanted); !d.inUse || late >= 0 && late <= slack {
		return nil
	}
	if d.applied = d.wanted; !d.wanted.IsZero() {
		d.applied = d.wanted.Add(slack)
	}
	return d.set(d.applied)
}

func (c *conn) Read(into []byte) (int, error) {
	if c.reading.get().IsZero() {
		c.rest()
	}
	// A deadline from before the connection is how net/http calls a read off.
	if until := c.reading.get(); !until.IsZero() && until.Before(c.opened) {
		return 0, os.ErrDeadlineExceeded
	}
	c.reading.use(true)
	defer c.reading.use(false)
	return c.TCPConn.Read(into)
}

// rest waits for watchAfter, or until the read has a deadline.
func (c *conn) rest() {
	c.watch.Reset(watchAfter)
	defer c.watch.Stop()
	for c.reading.get().IsZero() {
		select {
		case <-c.moved:
		case <-c.watch.C:
			return
		}
	}
}

func (c *conn) Write(data []byte) (int, error) {
	c.writing.use(true)
	defer c.writing.use(false)
	return c.TCPConn.Write(data)
}

func (c *conn) SetReadDeadline(t time.Time) error {
	err := c.reading.move(t)
	if !t.IsZero() {
		select {
		case c.moved <- struct{}{}:
		default:
		}
	}
	return err
}

func (c *conn) SetWriteDeadline(t time.Time) error { return c.writing.move(t) }

func (c *conn) SetDeadline(t time.Time) error {
	return errors.Join(c.SetReadDeadline(t), c.SetWriteDeadline(t))
}
