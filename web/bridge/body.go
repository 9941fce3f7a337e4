package bridge

import (
	"bufio"
	"errors"
	"io"
	"net"
	"net/http"
	"time"
)

// Share makes bytes that never change an answer's whole body. Write would copy them into a
// buffer that the connection keeps. The writer must be one that a Server gave to its handler.
func Share(w http.ResponseWriter, body []byte) {
	x, _ := w.(*exchange)
	x.call.Response.SetBodyRaw(body)
}

// Stream makes what produce writes an answer's whole body, and sends it as it comes. It
// returns the error of a produce that wrote nothing. A later one breaks the connection, which
// is the only way to say that a body is not whole. The writer is as for Share.
//
// produce runs on after the handler has returned, until one of its writes fails. It must bound
// its other waits itself.
func Stream(w http.ResponseWriter, produce func(io.Writer) error) error {
	x, _ := w.(*exchange)
	from, to := io.Pipe()
	go func() { to.CloseWithError(produce(to)) }()
	body := &download{Closer: from, from: bufio.NewReader(from), conn: x.call.Conn(), patience: x.server.Leave}
	if _, err := body.from.Peek(1); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	x.call.SetBodyStream(body, -1)
	return nil
}

// A download may take any time, as long as it keeps moving.
type download struct {
	io.Closer
	from     *bufio.Reader
	conn     net.Conn
	patience time.Duration
}

func (d *download) Read(into []byte) (int, error) {
	n, err := d.from.Read(into)
	_ = d.conn.SetWriteDeadline(time.Now().Add(d.patience)) // it fails only on a closed socket, and then so does the write
	return n, err
}
