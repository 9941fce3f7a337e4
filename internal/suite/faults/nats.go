package faults

import (
	"os"
	"path/filepath"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"seckill/internal/rig"
)

var natsFaults = []Fault{
	{"NATS down", NATS, selling, func(s *Scene) func() {
		s.nats.Kill()
		return s.nats.Start
	}},
	{"NATS frozen", NATS, selling, func(s *Scene) func() {
		s.nats.Freeze()
		return s.nats.Resume
	}},
	{"NATS slow", 0, selling, func(s *Scene) func() {
		delay := time.Duration(50+s.Random.IntN(400)) * time.Millisecond
		for _, node := range s.Nodes {
			node.Relays.NATS.Delay(delay)
		}
		return func() {
			for _, node := range s.Nodes {
				node.Relays.NATS.Restore()
			}
		}
	}},
	{"NATS wiped", NATS, selling, func(s *Scene) func() {
		s.nats.Kill()
		return s.nats.Wipe
	}},
	{"NATS rolled back", NATS, selling, func(s *Scene) func() {
		older := s.nats.Snapshot()
		s.sellsMore()
		s.nats.Kill()
		return func() { s.nats.RollBack(older) }
	}},
	{"stream comes back behind its consumer", NATS, selling, func(s *Scene) func() {
		s.sellsMore()
		s.nats.Kill()
		s.loseMessageFiles()
		return s.nats.Start
	}},
	{"stream of orders deleted", NATS, selling, deleteStream("ORDERS")},
	{"stream of fences deleted", NATS, selling, deleteStream("FENCES")},
	{"consumer deleted", NATS, selling, func(s *Scene) func() {
		s.tellNATS("the consumer is deleted", func(js jetstream.JetStream) error {
			return js.DeleteConsumer(s.tb.Context(), s.stream("ORDERS"), "writer")
		})
		return nothing
	}},
	{"acknowledgement of a publish lost", 0, selling, loseAt(afterPublish)},
	{"messages duplicated", 0, selling, func(s *Scene) func() {
		copies := s.overhear(5)
		s.publish(copies...)
		return func() { s.publish(copies...) }
	}},
	{"message unreadable", 0, selling, func(s *Scene) func() {
		whole := s.overhear(1)[0]
		s.publish(whole[:s.Random.IntN(len(whole))])
		return nothing
	}},
}

// loseMessageFiles does to a stopped server what a crash can: the consumer is kept, and its stream starts again from 1.
func (s *Scene) loseMessageFiles() {
	messages := filepath.Join(s.nats.DataDir(), "jetstream", "$G", "streams", s.stream("ORDERS"), "msgs")
	require.DirExists(s.tb, messages)
	require.NoError(s.tb, os.RemoveAll(messages))
}

// tellNATS repeats a call, since the shop may still be making again what an earlier fault took.
func (s *Scene) tellNATS(what string, call func(jetstream.JetStream) error) {
	js := s.Stores.JetStream(s.tb)
	defer js.Conn().Close()
	rig.Until(s.tb, what, func() bool { return call(js) == nil })
}

func deleteStream(which string) func(*Scene) func() {
	return func(s *Scene) func() {
		s.tellNATS("the stream is deleted", func(js jetstream.JetStream) error {
			return js.DeleteStream(s.tb.Context(), s.stream(which))
		})
		return nothing
	}
}

// overhear copies the next messages of the sale.
func (s *Scene) overhear(count int) (messages [][]byte) {
	conn := s.Stores.JetStream(s.tb).Conn()
	defer conn.Close()
	subscription, err := conn.SubscribeSync(s.subject())
	require.NoError(s.tb, err)
	for range count {
		message, err := subscription.NextMsg(rig.Patience)
		require.NoError(s.tb, err)
		messages = append(messages, message.Data)
	}
	return messages
}

func (s *Scene) publish(messages ...[]byte) {
	for _, message := range messages {
		s.tellNATS("the message is published", func(js jetstream.JetStream) error {
			_, err := js.Publish(s.tb.Context(), s.subject(), message)
			return err
		})
	}
}
