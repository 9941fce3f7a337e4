package tokens

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	json "github.com/goccy/go-json/v2"
	"github.com/redis/go-redis/v9"

	"seckill/order"
)

// Lease is the longest that a node may refuse from memory on the word of one script.
const Lease = 250 * time.Millisecond

// MaxBatch is the most grabs in one call. Their wins fit one NATS message of 1 MiB.
const MaxBatch = 1000

// A Verdict is the script's answer to one grab.
type Verdict byte

// The verdicts.
const (
	Won        Verdict = 'w'
	Repeat     Verdict = 'r' // the shopper already has an order
	NoOrder    Verdict = '-' // only asked, and has none
	TooMany    Verdict = 'm' // above max_quantity
	NotStarted Verdict = 'n'
	Ended      Verdict = 'e'
	Paused     Verdict = 'p'
	SoldOut    Verdict = 'o'
	TooFewLeft Verdict = 'f'
	Paced      Verdict = 'c'
	Backlogged Verdict = 'b' // the outbox is at its bound
)

// A Grab is one shopper's try. With a quantity of 0, it only asks for their order.
type Grab struct {
	UserID   string
	Number   order.Number
	Quantity int64
}

// An Outcome is a verdict, with the order if that is in the outbox. The order is not yet
// safe: its number must not leave the node until NATS or MySQL has it too.
type Outcome struct {
	Verdict Verdict
	Order   *order.Order
}

// A Mark is how far a sale had come when a node last saw it. Redis must not be behind it.
type Mark struct{ Generation, Taken int64 }

// A Round is what one call did, and how it left the sale.
type Round struct {
	Mark
	Outcomes                    []Outcome
	Tokens, Buyers, MaxQuantity int64
	// For Lease, counted from before the call, nobody can win, and whoever is not a buyer
	// would hear Refusal.
	Lease   time.Duration
	Refusal Verdict
}

type takeReply struct {
	Flaw         Flaw     `json:"flaw"`
	Generation   int64    `json:"generation"`
	At           int64    `json:"at"`
	Stamp        string   `json:"stamp"`
	Verdicts     string   `json:"verdicts"`
	Repeats      []string `json:"repeats"`
	Tokens       int64    `json:"tokens"`
	Taken        int64    `json:"taken"`
	Buyers       int64    `json:"buyers"`
	MaxQuantity  int64    `json:"max_quantity"`
	Lease        int64    `json:"lease"`
	LeaseVerdict string   `json:"lease_verdict"`
}

// Take serves a batch of grabs in one script. Its error is a Flaw if the sale must be rebuilt.
func (s *Store) Take(ctx context.Context, promotion int64, seen Mark, maxBacklog int, grabs []Grab) (*Round, error) {
	call := rand.Text()[:10]
	args := append(make([]any, 0, 4+3*len(grabs)), seen.Generation, seen.Taken, call, maxBacklog)
	for i := range grabs {
		args = append(args, &grabs[i].UserID, (*string)(&grabs[i].Number), &grabs[i].Quantity)
	}
	var reply takeReply
	if err := decode(s.run(ctx, takeScript, promotion, args...), &reply); err != nil {
		return nil, err
	}
	if s.heard.Store(new(time.Now())); reply.Flaw != "" {
		return nil, reply.Flaw
	}
	outcomes, err := reply.outcomes(grabs, call)
	if err != nil {
		return nil, err
	}
	round := &Round{
		Mark: Mark{reply.Generation, reply.Taken}, Outcomes: outcomes,
		Tokens: reply.Tokens, Buyers: reply.Buyers, MaxQuantity: reply.MaxQuantity,
	}
	if reply.Lease > 0 {
		// Less the millisecond that the script's clock rounds off.
		round.Lease, round.Refusal = time.Duration(reply.Lease-1)*time.Millisecond, Verdict(reply.LeaseVerdict[0])
	}
	return round, nil
}

func (r *takeReply) outcomes(grabs []Grab, call string) ([]Outcome, error) {
	win := entry{At: r.At}
	if err := json.Unmarshal([]byte(r.Stamp), &win.Stamp); err != nil {
		return nil, fmt.Errorf("the sale's stamp: %w", err)
	}
	outcomes := make([]Outcome, len(grabs))
	// If the reply was lost and the script ran again, this call's own wins come back as repeats.
	resent := !strings.ContainsRune(r.Verdicts, rune(Won))
	told := map[order.Number]bool{}
	for i, grab := range grabs {
		outcome := &outcomes[i]
		switch outcome.Verdict = Verdict(r.Verdicts[i]); outcome.Verdict {
		case Won:
			win.Quantity = grab.Quantity
			outcome.Order = win.order(grab.Number, grab.UserID)
		case Repeat:
			text := r.Repeats[0]
			if r.Repeats = r.Repeats[1:]; text == "" {
				continue
			}
			queued, o, err := parseEntry(grab.Number, text)
			if err != nil {
				return nil, err
			}
			outcome.Order = o
			if resent && queued.Call == call && grab.Quantity == o.Quantity && !told[o.Number] {
				outcome.Verdict, told[o.Number] = Won, true
			}
		}
	}
	return outcomes, nil
}

func decode[Reply any](command *redis.Cmd, reply *Reply) error {
	text, err := command.Text()
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(text), reply)
}

// EachBuyer calls visit with the user ids in the buyers' set, some of them more than once.
func (s *Store) EachBuyer(ctx context.Context, promotion int64, visit func([]string) error) error {
	for cursor := uint64(0); ; {
		users, next, err := s.client.SScan(ctx, s.key(promotion, buyersKey), cursor, "", 2000).Result()
		if err == nil {
			err = visit(users)
		}
		if cursor = next; err != nil || cursor == 0 {
			return err
		}
	}
}
