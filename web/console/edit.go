package console

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"seckill/activity"
	"seckill/internal/clock"
	"seckill/internal/problem"
)

// atOnce is how near a start is to be asked about: nobody would have time to take it back.
const atOnce = 30 * time.Second

// An editor is the page that creates or changes a promotion.
type editor struct {
	*form
	// Promotion is nil for a new one.
	Promotion *activity.Promotion
	// Key makes a form that is sent twice create one promotion.
	Key string
	// Opening is the sale that would open at once, while the admin is asked about it.
	Opening *activity.Promotion
}

func promotionForm(v *visit, p *activity.Promotion) *form {
	count := func(n int64) string {
		if n == 0 {
			return ""
		}
		return strconv.FormatInt(n, 10)
	}
	var price, original, payWithin string
	if p.ID != 0 {
		price = p.Currency.Format(p.Price)
	}
	if p.OriginalPrice != nil {
		original = p.Currency.Format(*p.OriginalPrice)
	}
	if p.PayWithin != nil {
		payWithin = strconv.FormatInt(*p.PayWithin, 10)
	}
	f := newForm([]*field{
		{Name: "title", Kind: line, Value: p.Title},
		{Name: "goods_id", Kind: line, Value: p.GoodsID, Required: true},
		{Name: "description", Kind: paragraph, Value: p.Description},
		{Name: "image_url", Kind: link, Value: p.ImageURL},
		{Name: "product_url", Kind: link, Value: p.ProductURL},
		{Name: "current_price", Kind: amount, Value: price, Required: true},
		{Name: "original_price", Kind: amount, Value: original},
		{Name: "currency", Kind: line, Value: string(p.Currency), Required: true},
		{Name: "ps_count", Kind: whole, Value: count(p.Count), Required: true},
		{Name: "max_quantity", Kind: whole, Value: count(p.MaxQuantity)},
		{Name: "start_time", Kind: moment, Value: v.local(p.Start, momentLayout), Required: true},
		{Name: "end_time", Kind: moment, Value: v.local(p.End, momentLayout), Required: true},
		{Name: "visible_from", Kind: moment, Value: v.local(p.VisibleFrom, momentLayout)},
		{Name: "checkout_url", Kind: link, Value: p.CheckoutURL},
		{Name: "pay_within_seconds", Kind: whole, Value: payWithin},
		{Name: "required_claim", Kind: line, Value: p.RequiredClaim},
		{Name: "max_wins_per_second", Kind: whole, Value: count(p.Pace)},
	}...)
	if p.ID != 0 {
		for _, field := range f.Fields {
			field.Was = field.Value
		}
	}
	return f
}

func (c *console) create(v *visit) error {
	page := &editor{
		form: promotionForm(v, &activity.Promotion{Currency: c.Keeper.Promotions.Currency(), MaxQuantity: 1}),
		Key:  cmp.Or(v.typed("idempotency_key"), rand.Text()),
	}
	return c.save(v, page, c.Keeper.Promotions.Draft, func(edit *activity.Edit) (int64, error) {
		made, err := c.Desk.Create(v.ctx, v.Key.Name, edit, page.Key)
		if problem.CodeOf(err) == problem.KeyReused {
			page.Key = rand.Text() // the admin has been told, and may mean to make a second one
		}
		if err != nil {
			return 0, err
		}
		return made.ID, nil
	})
}

func (c *console) edit(v *visit) error {
	s, err := c.findPromotion(v)
	if err != nil {
		return err
	}
	draft := func(edit *activity.Edit) (*activity.Promotion, error) {
		p := *s.Promotion
		return &p, edit.Apply(&p, c.Clock.Now())
	}
	return c.save(v, &editor{form: promotionForm(v, s.Promotion), Promotion: s.Promotion}, draft, func(edit *activity.Edit) (int64, error) {
		if *edit == (activity.Edit{}) {
			return s.ID, nil
		}
		_, err := c.Desk.Edit(v.ctx, v.Key.Name, s.ID, edit)
		return s.ID, err
	})
}

// save shows the form until it is right, and until the admin has agreed to a sale that opens at once.
func (c *console) save(v *visit, page *editor,
	draft func(*activity.Edit) (*activity.Promotion, error), store func(*activity.Edit) (int64, error),
) error {
	if !v.posted() {
		return show(v, http.StatusOK, "edit", page)
	}
	var edit activity.Edit
	if err := decode(v, page.form, &edit); err != nil {
		return show(v, c.refuse(v, page.form, err), "edit", page)
	}
	wanted, err := draft(&edit)
	if err != nil {
		return show(v, c.refuse(v, page.form, err), "edit", page)
	}
	if opensAtOnce(page.Promotion, wanted, c.Clock.Now()) && v.typed("open_now") == "" {
		page.Opening = wanted
		return show(v, http.StatusOK, "edit", page)
	}
	id, err := store(&edit)
	if err != nil {
		return show(v, c.refuse(v, page.form, err), "edit", page)
	}
	return v.goTo(fmt.Sprintf("/promotions/%d?done=save", id))
}

func opensAtOnce(was, wanted *activity.Promotion, now clock.Time) bool {
	return wanted.Start <= now.Add(atOnce) && (was == nil || wanted.Start < was.Start)
}
