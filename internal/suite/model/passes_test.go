package model_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"seckill/activity"
	"seckill/order"
)

// write runs a writer until the queue has nothing of the sale.
func (s *story) write(t *rapid.T) {
	s.remember(t)
	node := s.anyNode(t)
	ctx, stop := context.WithCancel(t.Context())
	var writing sync.WaitGroup
	defer writing.Wait()
	defer stop()
	writing.Go(func() { node.Writer.Run(ctx, 2) })
	stream, subject := s.stream(t, "orders")
	eventually(t, "the queue is empty", func() bool {
		info, err := stream.Info(ctx, jetstream.WithSubjectFilter(subject))
		return err == nil && len(info.State.Subjects) == 0
	})
	if !s.broken && !s.onlyInRedis {
		for shopper := range s.told {
			s.stored[shopper] = true
		}
	}
}

// remember keeps a copy of each message, of whichever generation, to deliver again later.
func (s *story) remember(t *rapid.T) {
	require.NoError(t, s.nodes[0].Queue.Each(t.Context(), s.id, func(wins order.Wins) error {
		s.messages[fmt.Sprint(wins.Orders[0].UserID, " in generation ", wins.Generation)] = wins
		return nil
	}))
}

func (s *story) redeliver(t *rapid.T) {
	if s.remember(t); len(s.messages) == 0 {
		return
	}
	wins := s.messages[anyOf(t, s.messages)]
	if _, err := s.anyNode(t).Writer.Store(t.Context(), wins); !errors.Is(err, activity.ErrStale) {
		require.NoError(t, err)
		s.stored[wins.Orders[0].UserID] = true
	}
}

func (s *story) sweep(t *rapid.T) {
	node := s.anyNode(t)
	require.NoError(t, node.Writer.Sweep(t.Context(), []*activity.Promotion{s.row(t)}, node.Clock.Now().Add(time.Minute)))
	if !s.broken {
		s.allStored()
	}
}

// scan leaves any rebuild that it starts to race with the next steps.
func (s *story) scan(t *rapid.T) {
	node := s.anyNode(t)
	require.NoError(t, node.Catalog.Refresh(t.Context()))
	require.NoError(t, node.Scan(t.Context()))
	if rapid.Bool().Draw(t, "wait for it") {
		s.mend(t)
	}
}

func (s *story) rebuild(t *rapid.T) {
	desk := s.anyNode(t).desk
	require.Equal(t, fine, insist(t, func() error { return errorOf(desk.Rebuild(t.Context(), admin, s.id)) }))
	s.broken = false
	s.allStored()
}

// mend runs the pass until no rebuild is due or under way.
func (s *story) mend(t *rapid.T) {
	node := s.nodes[0]
	eventually(t, "the sale is sound", func() bool {
		if node.Reconcile(t.Context(), s.id) != nil {
			return false
		}
		fence, err := node.Queue.Fence(t.Context(), s.id)
		row := s.row(t)
		return row.Settled || err == nil && fence == row.Generation
	})
	if s.broken = false; s.model.ended {
		s.allStored()
	}
}

// mendIfBroken follows a step that returns units. After a fault they may take a scan to show.
func (s *story) mendIfBroken(t *rapid.T) {
	if s.broken {
		s.mend(t)
	}
}

func (s *story) allStored() {
	s.onlyInRedis = false
	for shopper := range s.model.orders {
		s.stored[shopper] = true
	}
}

func (s *story) row(t *rapid.T) *activity.Promotion {
	p, err := s.nodes[0].Promotions.Get(t.Context(), s.id)
	require.NoError(t, err)
	return p
}
