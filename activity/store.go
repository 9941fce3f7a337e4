package activity

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/jmoiron/sqlx"

	"seckill/internal/clock"
	"seckill/internal/database"
	"seckill/internal/input"
	"seckill/internal/money"
)

// The columns that say what is wanted, and those of the ledger.
var (
	wishes = strings.Fields(`goods_id ps_count current_price start_time end_time status paused title description
		image_url product_url checkout_url original_price currency max_quantity pay_within_seconds visible_from
		required_claim max_wins_per_second`)
	ledger = strings.Fields(`generation revision settled units_stocked units_taken units_returned units_unpaid
		orders_created orders_paid orders_cancelled orders_expired orders_refunded orders_failed`)

	selectFrom = "SELECT id, " + strings.Join(wishes, ", ") + ", " + strings.Join(ledger, ", ") + " FROM seckill_promotion "
)

// A Store reads and writes seckill_promotion.
type Store struct {
	db       *sqlx.DB
	clock    *clock.Clock
	currency money.Currency
}

// NewStore returns a Store. The currency is for promotions that name none.
func NewStore(db *sqlx.DB, clock *clock.Clock, currency money.Currency) *Store {
	return &Store{db: db, clock: clock, currency: currency}
}

// Currency is that of promotions that name none.
func (s *Store) Currency() money.Currency { return s.currency }

// Get reads one promotion.
func (s *Store) Get(ctx context.Context, id int64) (*Promotion, error) {
	return s.Read(ctx, s.db, id)
}

// Read reads one promotion as a transaction sees it.
func (s *Store) Read(ctx context.Context, from sqlx.QueryerContext, id int64) (*Promotion, error) {
	return only(s.read(ctx, from, "WHERE id = ?", id))
}

// Live reads every promotion that is not yet ended and settled, newest first.
func (s *Store) Live(ctx context.Context) ([]*Promotion, error) {
	live, err := s.read(ctx, s.db, "FORCE INDEX (live) WHERE status < 2 OR status > 2 OR status = 2 AND settled = 0")
	slices.SortFunc(live, newestFirst)
	return live, err
}

// List reads a page of all promotions, newest first, and the next page's cursor.
func (s *Store) List(ctx context.Context, page input.Page) ([]*Promotion, string, error) {
	below, err := page.Below()
	if err != nil {
		return nil, "", err
	}
	found, err := s.read(ctx, s.db, "WHERE id < ? ORDER BY id DESC LIMIT ?", below, page.Limit+1)
	found, next := input.Cut(page, found, cursor)
	return found, next, err
}

func (s *Store) some(ctx context.Context, ids []int64) ([]*Promotion, error) {
	return s.read(ctx, s.db, "WHERE id IN ("+database.Repeat("?", len(ids))+")", database.Args(ids)...)
}

func (s *Store) read(ctx context.Context, from sqlx.QueryerContext, where string, args ...any) ([]*Promotion, error) {
	var found []*Promotion
	if err := sqlx.SelectContext(ctx, from, &found, selectFrom+where, args...); err != nil {
		return nil, err
	}
	for _, p := range found {
		p.Currency = cmp.Or(money.Currency(strings.ToUpper(string(p.Currency))), s.currency)
		p.vet()
	}
	return found, nil
}

// vet marks a row that breaks a rule, and keeps its bad URLs and bytes from reaching a page.
func (p *Promotion) vet() {
	err := p.check()
	if err == nil {
		return
	}
	p.Nonsense = err.Error()
	for _, text := range []*string{&p.GoodsID, &p.Title, &p.Description, &p.RequiredClaim, (*string)(&p.Currency)} {
		*text = strings.ToValidUTF8(*text, "\uFFFD")
	}
	for _, link := range []*string{&p.ImageURL, &p.ProductURL, &p.CheckoutURL} {
		if checkURL(*link) != nil {
			*link = ""
		}
	}
}

func only(found []*Promotion, err error) (*Promotion, error) {
	if err != nil || len(found) == 0 {
		return nil, cmp.Or[error](err, ErrNotFound)
	}
	return found[0], nil
}

func newestFirst(a, b *Promotion) int { return cmp.Compare(b.ID, a.ID) }

func cursor(p *Promotion) string { return strconv.FormatInt(p.ID, 10) }

// update writes the named columns of a promotion.
func update(ctx context.Context, tx database.Tx, p *Promotion, columns []string) error {
	assignments := make([]string, len(columns))
	for i, column := range columns {
		assignments[i] = column + " = :" + column
	}
	query, args, err := sqlx.Named("UPDATE seckill_promotion SET "+strings.Join(assignments, ", ")+" WHERE id = :id", p)
	if err == nil {
		_, err = tx.ExecContext(ctx, query, args...)
	}
	return err
}
