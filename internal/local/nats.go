package local

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

func startNATS(data folder, log *slog.Logger) (*server.Server, error) {
	if err := os.MkdirAll(data.path(natsFolder), 0o700); err != nil {
		return nil, err
	}
	queue, err := server.NewServer(&server.Options{
		ServerName: "local",
		DontListen: true,
		NoSigs:     true,
		JetStream:  true,
		StoreDir:   data.path(natsFolder),
		SyncAlways: true,
	})
	if err != nil {
		return nil, fmt.Errorf("start the embedded NATS: %w", err)
	}
	queue.SetLogger(natsLog{log.With("store", "nats")}, false, false)
	queue.Start() // returns once the streams are recovered, or it has logged why not
	if !queue.JetStreamEnabled() || !queue.ReadyForConnections(10*time.Second) {
		stopNATS(queue)
		return nil, errors.New("the embedded NATS did not start: the log above says why")
	}
	return queue, nil
}

func stopNATS(queue *server.Server) {
	queue.Shutdown()
	queue.WaitForShutdown()
}

// natsLog passes on the server's warnings and errors.
type natsLog struct{ log *slog.Logger }

func (l natsLog) Warnf(format string, v ...any)  { l.log.Warn(fmt.Sprintf(format, v...)) }
func (l natsLog) Errorf(format string, v ...any) { l.log.Error(fmt.Sprintf(format, v...)) }
func (l natsLog) Fatalf(format string, v ...any) { l.Errorf(format, v...) }
func (natsLog) Noticef(string, ...any)           {}
func (natsLog) Debugf(string, ...any)            {}
func (natsLog) Tracef(string, ...any)            {}
