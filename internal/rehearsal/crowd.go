package rehearsal

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	json "github.com/goccy/go-json/v2"
	"github.com/schollz/progressbar/v3"
	"golang.org/x/sync/errgroup"

	"seckill/internal/problem"
	"seckill/order"
)

// clicks is how many grabs each shopper sends at the same moment.
const clicks = 2

// The outcomes that have no problem code.
const (
	won        = "won"
	repeat     = "repeat"
	found      = "found"
	unanswered = "unanswered"
	soldOut    = string(problem.SoldOut)
)

// undecided are the outcomes after which a shopper asks again.
var undecided = []string{unanswered, string(problem.Unavailable), string(problem.TooManyRequests)}

// An answer is an order or a problem.
type answer struct {
	Number order.Number `json:"order_number"`
	Code   string       `json:"code"`
	status int
}

// A crowd is the shoppers, and a record of what they were told.
type crowd struct {
	Plan
	sale *sale

	mu           sync.Mutex
	grabs, polls tally
	told         map[string]order.Number // by shopper
	// misled counts the shoppers whose answers contradict each other.
	misled                            int
	began, lastWin, ended, lastStored time.Time
}

type tally struct {
	// ok names the outcome of a 200.
	ok       string
	outcomes map[string]int
	times    []time.Duration
}

func (t *tally) outcome(a answer) string {
	switch a.status {
	case http.StatusAccepted:
		return won
	case http.StatusOK:
		return t.ok
	}
	return cmp.Or(a.Code, unanswered)
}

func newCrowd(s *sale, plan Plan) *crowd {
	return &crowd{
		Plan: plan, sale: s, told: map[string]order.Number{},
		grabs: tally{ok: repeat, outcomes: map[string]int{}}, polls: tally{ok: found, outcomes: map[string]int{}},
	}
}

// rush returns once every shopper knows the outcome, and their orders are stored or no more will be.
func (c *crowd) rush(ctx context.Context) error {
	bar := progressbar.NewOptions(c.Shoppers, progressbar.OptionSetWriter(c.Progress), progressbar.OptionSetDescription("shoppers"),
		progressbar.OptionShowCount(), progressbar.OptionThrottle(200*time.Millisecond), progressbar.OptionSetRenderBlankState(true))
	winners := make(chan int64, 1)
	all, ctx := errgroup.WithContext(ctx)
	c.began = time.Now()
	all.Go(func() error {
		c.lastStored = c.sale.watchStoring(ctx, winners)
		return ctx.Err()
	})
	all.Go(func() error {
		defer fmt.Fprintln(c.Progress)
		var come atomic.Int64
		door, ctx := errgroup.WithContext(ctx)
		for range c.AtOnce {
			door.Go(func() (err error) {
				for next := come.Add(1); err == nil && next <= int64(c.Shoppers); next = come.Add(1) {
					err = c.shop(ctx, fmt.Sprint("shopper-", next))
					_ = bar.Add(1) // the rehearsal stands without its bar
				}
				return err
			})
		}
		err := door.Wait()
		c.ended = time.Now()
		winners <- int64(len(c.told))
		return err
	})
	return all.Wait()
}

// shop is one shopper's visit: a double click, and after a win a look at the order.
func (c *crowd) shop(ctx context.Context, user string) error {
	token, err := c.sale.trust.Sign(user, time.Hour, nil)
	if err != nil {
		return err
	}
	var answers [clicks]answer
	var clicking errgroup.Group
	for i := range answers {
		clicking.Go(func() (err error) {
			answers[i], err = c.insist(ctx, &c.grabs, http.MethodPost, c.sale.path+"/grab", token)
			return err
		})
	}
	if err := clicking.Wait(); err != nil {
		return fmt.Errorf("%s never learnt the outcome: %w", user, err)
	}
	first, second, answered := answers[0], answers[1], time.Now()
	number := cmp.Or(first.Number, second.Number)
	if number == "" {
		return nil
	}
	polled, err := c.insist(ctx, &c.polls, http.MethodGet, "/orders/"+string(number), token)
	if err != nil {
		return fmt.Errorf("%s never found their order: %w", user, err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.told[user] = number; answered.After(c.lastWin) {
		c.lastWin = answered
	}
	if first.Number != second.Number || polled.Number != number || first.status == http.StatusAccepted && first == second {
		c.misled++
	}
	return nil
}

// insist asks until the outcome is known, as the sale page does.
func (c *crowd) insist(ctx context.Context, record *tally, method, path, token string) (got answer, err error) {
	err = retry(ctx, patience, func(ctx context.Context) error {
		took, err := c.sale.call(ctx, method, path, token, "", func(response *http.Response) error {
			got = answer{status: response.StatusCode}
			return json.UnmarshalRead(response.Body, &got)
		})
		c.mu.Lock()
		defer c.mu.Unlock()
		if err != nil {
			record.outcomes[unanswered]++
			return err
		}
		record.outcomes[record.outcome(got)]++
		record.times = append(record.times, took)
		if slices.Contains(undecided, record.outcome(got)) {
			return fmt.Errorf("the answer is %d %s", got.status, got.Code)
		}
		return nil
	})
	return got, err
}
