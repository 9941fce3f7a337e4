package model_test

import (
	"fmt"
	"strings"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"seckill/grab/tokens"
	"seckill/order"
)

// faults is what a story needs to have one fault at a time, which is what the promises cover.
type faults struct {
	// broken means that a rebuild may be due or under way.
	broken bool
	// onlyInRedis means that NATS has lost wins that MySQL may not have.
	onlyInRedis bool

	stalled  map[string]order.Wins // by shopper
	messages map[string]order.Wins
	saved    map[string]string // dumps, by key
}

// stall is a node that ran the script and then stopped, with its shopper not yet told.
func (s *story) stall(t *rapid.T) {
	quantity := s.anyQuantity(t)
	if s.model.admits(quantity) != fine {
		return
	}
	shopper := s.newShopper()
	round, err := s.anyNode(t).Tokens.Take(t.Context(), s.id, tokens.Mark{}, maxBacklog,
		[]tokens.Grab{{UserID: shopper, Number: s.number(shopper), Quantity: quantity}})
	require.NoError(t, err)
	require.Equal(t, string(tokens.Won), string(round.Outcomes[0].Verdict))
	s.model.grab(shopper, quantity)
	s.stalled[shopper] = order.Wins{PromotionID: s.id, Generation: round.Generation, Orders: []order.Order{*round.Outcomes[0].Order}}
	if !s.onlyInRedis && rapid.Bool().Draw(t, "while Redis fails") {
		s.loseKeys(t)
	}
}

// publishLate is that node going on. If the queue vouches for the win, its shopper is told.
func (s *story) publishLate(t *rapid.T) {
	shopper := anyOf(t, s.stalled)
	wins := s.stalled[shopper]
	delete(s.stalled, shopper)
	if s.anyNode(t).Queue.Publish(t.Context(), wins) == nil {
		require.Contains(t, s.model.orders, shopper, "the queue vouched for a win that a rebuild has dropped")
		s.told[shopper] = wins.Orders[0].Number
	} else if s.told[shopper] == "" && wins.Generation == s.row(t).Generation {
		s.rebuild(t) // NATS was slow, and only this tells whether the message arrived
	}
}

var allKeys = []string{"state", "tokens", "buyers", "outbox"}

func (s *story) keys(names ...string) (keys []string) {
	for _, name := range names {
		keys = append(keys, fmt.Sprintf("seckill:{%s:%d}:%s", s.namespace, s.id, name))
	}
	return keys
}

func (s *story) loseKeys(t *rapid.T) {
	lost := rapid.SampledFrom([][]string{allKeys, {"outbox"}, {"tokens"}, {"buyers"}, {"state"}}).Draw(t, "keys")
	require.NoError(t, s.redis.Del(t.Context(), s.keys(lost...)...).Err())
	s.redisForgot(t)
}

func (s *story) saveOrRollBack(t *rapid.T) {
	if s.saved != nil {
		s.rollBack(t)
		return
	}
	s.saved = map[string]string{}
	for _, key := range s.keys(allKeys...) {
		if dump := s.redis.Dump(t.Context(), key).Val(); dump != "" {
			s.saved[key] = dump
		}
	}
	require.NotEmpty(t, s.saved)
}

// rollBack is a restart on older data. The server is shared, so it is the sale's
// record of the server's id that changes.
func (s *story) rollBack(t *rapid.T) {
	restart := s.redis.TxPipeline()
	restart.Del(t.Context(), s.keys(allKeys...)...)
	for key, dump := range s.saved {
		restart.Restore(t.Context(), key, 0, dump)
	}
	restart.HSet(t.Context(), s.keys("state")[0], "server", "before the restart")
	require.NoError(t, errorOf(restart.Exec(t.Context())))
	s.saved = nil
	s.redisForgot(t)
}

// redisForgot drops from the model the wins that nobody was told of and no store has any more.
func (s *story) redisForgot(t *rapid.T) {
	s.broken = true
	for shopper := range s.model.orders {
		if s.told[shopper] != "" {
			continue
		}
		var hasRow bool
		require.NoError(t, s.db.Get(&hasRow, "SELECT COUNT(*) FROM seckill_order WHERE order_number = ?", s.number(shopper)))
		if !hasRow && !s.redis.HExists(t.Context(), s.keys("outbox")[0], string(s.number(shopper))).Val() {
			delete(s.model.orders, shopper)
			s.saved = nil
			// Their units are free again, which may take a rebuild to show.
			defer s.mend(t)
		}
	}
}

func (s *story) loseStream(t *rapid.T) {
	kind := rapid.SampledFrom([]string{"orders", "fences"}).Draw(t, "stream")
	stream, subject := s.stream(t, kind)
	require.NoError(t, stream.Purge(t.Context(), jetstream.WithPurgeSubject(subject)))
	if kind == "orders" {
		s.onlyInRedis = true
	} else {
		s.broken = true
	}
}

func (s *story) stream(t *rapid.T, kind string) (stream jetstream.Stream, subject string) {
	stream, err := s.nats.Stream(t.Context(), "SECKILL_"+s.namespace+"_"+strings.ToUpper(kind))
	require.NoError(t, err)
	return stream, fmt.Sprintf("seckill.%s.%s.%d", s.namespace, kind, s.id)
}
