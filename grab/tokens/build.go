package tokens

import (
	"context"
	"errors"
	"slices"

	"github.com/redis/go-redis/v9"

	"seckill/activity"
)

// The bounds of one script, so that it holds other sales up for a few milliseconds at most.
const (
	maxArguments = 2500
	maxPush      = 20_000
)

// ErrOvertaken means that Redis does not hold the build that the caller meant.
var ErrOvertaken = errors.New("another build of the sale is in Redis")

// Shut stops the given generation, or an older one, from selling.
func (s *Store) Shut(ctx context.Context, promotion, generation int64) error {
	_, err := step(s.run(ctx, closeScript, promotion, generation))
	return err
}

// Free deletes a sale's keys, unless they are of a later generation.
func (s *Store) Free(ctx context.Context, promotion, generation int64) error {
	_, err := step(s.run(ctx, freeScript, promotion, generation))
	return err
}

// A Build is a new generation of a sale that is being loaded. It sells nothing until it is opened.
type Build struct {
	store     *Store
	promotion *activity.Promotion
	buyers    int
}

// Begin drops what Redis has of a sale, and loads the tokens that its ledger leaves free.
func (s *Store) Begin(ctx context.Context, p *activity.Promotion) (*Build, error) {
	b := &Build{store: s, promotion: p}
	_, err := b.load(ctx, "begin", p.Taken)
	for more := true; more && err == nil; {
		more, err = b.load(ctx, "tokens", p.Supply(), maxPush)
	}
	return b, err
}

// AddBuyers loads shoppers who have an order in MySQL, each of them once.
func (b *Build) AddBuyers(ctx context.Context, users []string) error {
	for chunk := range slices.Chunk(users, maxArguments) {
		args := make([]any, len(chunk))
		for i := range chunk {
			args[i] = &chunk[i]
		}
		if _, err := b.load(ctx, "buyers", args...); err != nil {
			return err
		}
	}
	b.buyers += len(users)
	return nil
}

// Open lets the build sell.
func (b *Build) Open(ctx context.Context) error {
	_, err := b.load(ctx, "open", append([]any{b.buyers}, termFields(b.promotion)...)...)
	return err
}

func (b *Build) load(ctx context.Context, what string, args ...any) (more bool, err error) {
	return step(b.store.run(ctx, loadScript, b.promotion.ID, append([]any{b.promotion.Generation, what}, args...)...))
}

// Amend gives an open build the promotion's terms, if they are of a later revision, and
// every token that its ledger says is due. Both only ever move forward, so any number of
// nodes may call it at once, with rows of any age.
func (s *Store) Amend(ctx context.Context, p *activity.Promotion) (err error) {
	args := append([]any{p.Generation, p.Supply(), maxPush}, termFields(p)...)
	for more := true; more && err == nil; {
		more, err = step(s.run(ctx, amendScript, p.ID, args...))
	}
	return err
}

func step(command *redis.Cmd) (more bool, err error) {
	reply, err := command.Int64()
	if err == nil && reply < 0 {
		err = ErrOvertaken
	}
	return reply > 0, err
}
