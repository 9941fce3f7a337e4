package tokens

import (
	"context"
	"time"

	"github.com/goccy/go-json/jsontext"
	json "github.com/goccy/go-json/v2"
	"github.com/redis/go-redis/v9"

	"seckill/activity"
)

// A Flaw is why a build cannot be trusted: missing, closed, server_changed, key_lost,
// generation or rolled_back.
type Flaw string

func (f Flaw) Error() string { return "the sale has no sound build in Redis: " + string(f) }

// Terms are what the scripts need to know of a promotion.
type Terms struct {
	Opens       int64  `json:"opens"`
	Closes      int64  `json:"closes"`
	Paused      int64  `json:"paused"`
	MaxQuantity int64  `json:"max_quantity"`
	Pace        int64  `json:"pace"`
	Stamp       string `json:"stamp"`
}

// TermsOf returns the terms that a promotion's row asks for.
func TermsOf(p *activity.Promotion) Terms {
	// Strings and integers always encode.
	text, _ := json.Marshal(stamp{p.GoodsID, int64(p.Price), string(p.Currency), p.Hold().Milliseconds()}, jsontext.AllowInvalidUTF8(true))
	terms := Terms{Opens: int64(p.Start), Closes: int64(p.End), MaxQuantity: max(1, p.MaxQuantity), Pace: p.Pace, Stamp: string(text)}
	if p.Stage == activity.Finished {
		terms.Closes = 0
	}
	if p.Halted() {
		terms.Paused = 1
	}
	return terms
}

// termFields are a promotion's terms as the fields of the state, the revision first.
func termFields(p *activity.Promotion) []any {
	t := TermsOf(p)
	return []any{
		"revision", p.Revision, "opens", t.Opens, "closes", t.Closes, "paused", t.Paused,
		"max_quantity", t.MaxQuantity, "pace", t.Pace, "stamp", t.Stamp,
	}
}

// A Level is a sale's state in Redis at one instant.
type Level struct {
	Terms
	// Flaw is empty for a sound build.
	Flaw        Flaw  `json:"flaw"`
	Generation  int64 `json:"generation"`
	Supplied    int64 `json:"supplied"`
	Tokens      int64 `json:"tokens"`
	Buyers      int64 `json:"buyers"`
	Queued      int64 `json:"queued"`
	QueuedUnits int64 `json:"queued_units"`
	LeaseMillis int64 `json:"lease"`
}

// Taken is the running total of the units that were won.
func (l *Level) Taken() int64 { return l.Supplied - l.Tokens }

// LeaseLeft is how long nodes may go on refusing from memory.
func (l *Level) LeaseLeft() time.Duration { return time.Duration(l.LeaseMillis) * time.Millisecond }

// Inspect checks a sale's build, and reads its level.
func (s *Store) Inspect(ctx context.Context, promotion int64) (*Level, error) {
	var level Level
	return &level, decode(s.run(ctx, inspectScript, promotion), &level)
}

// A Glance is what a sale's state says of itself, unchecked. It is for showing, not deciding.
type Glance struct {
	Phase      string `redis:"phase"`
	Generation int64  `redis:"generation"`
	Tokens     int64  `redis:"tokens"`
	Buyers     int64  `redis:"buyers"`
}

// Open reports whether the build of that generation, or a later one, is loaded and selling.
func (g Glance) Open(generation int64) bool { return g.Phase == "open" && g.Generation >= generation }

// Glances reads many sales in one round trip.
func (s *Store) Glances(ctx context.Context, promotions []int64) ([]Glance, error) {
	pipe := s.client.Pipeline()
	replies := make([]*redis.SliceCmd, len(promotions))
	for i, id := range promotions {
		replies[i] = pipe.HMGet(ctx, s.key(id, stateKey), "phase", "generation", "tokens", "buyers")
	}
	glances := make([]Glance, len(promotions))
	_, err := pipe.Exec(ctx)
	for i := 0; i < len(replies) && err == nil; i++ {
		err = replies[i].Scan(&glances[i])
	}
	return glances, err
}
