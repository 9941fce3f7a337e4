package grab

import (
	"seckill/activity"
	"seckill/grab/tokens"
	"seckill/internal/problem"
)

// A refusal is a verdict with the figures that explain it.
type refusal struct {
	verdict           tokens.Verdict
	left, maxQuantity int64
}

// The refusals that a crowd hears are made once.
var (
	errNotStarted = problem.New(problem.NotStarted, "the sale has not started")
	errEnded      = problem.New(problem.Ended, "the sale has ended")
	errPaused     = problem.New(problem.Paused, "the sale is paused")
	errPaced      = problem.New(problem.Paced, "winners are let in a few at a time: try again in a second")
	errBacklogged = problem.New(problem.Unavailable, "too many orders are waiting to be stored: try again shortly")
	errSoldOut    = &problem.Error{Code: problem.SoldOut, Detail: "sold out", MayReturn: new(false)}
	errAllHeld    = &problem.Error{Code: problem.SoldOut, Detail: "sold out, but unpaid units may return", MayReturn: new(true)}
)

// explain returns what the shopper is told. That they have no order is no error.
func (r refusal) explain(p *activity.Promotion) error {
	switch r.verdict {
	case tokens.TooMany:
		return problem.Bad("quantity", "must be at most %d in this promotion", r.maxQuantity)
	case tokens.NotStarted:
		return errNotStarted
	case tokens.Ended:
		return errEnded
	case tokens.Paused:
		return errPaused
	case tokens.SoldOut:
		if p.MayReturn(0) {
			return errAllHeld
		}
		return errSoldOut
	case tokens.TooFewLeft:
		few := problem.New(problem.NotEnoughStock, "fewer units are left than were asked for: %d", r.left)
		few.MayReturn = new(p.MayReturn(r.left))
		return few
	case tokens.Paced:
		return errPaced
	case tokens.Backlogged:
		return errBacklogged
	default:
		return nil
	}
}

// while is what a shopper without an order hears while nobody can win, in the script's order.
func while(verdict tokens.Verdict, quantity, maxQuantity int64) refusal {
	if quantity == 0 {
		verdict = tokens.NoOrder
	} else if quantity > maxQuantity {
		verdict = tokens.TooMany
	}
	return refusal{verdict: verdict, maxQuantity: maxQuantity}
}
