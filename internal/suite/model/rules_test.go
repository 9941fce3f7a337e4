package model_test

// A sale is the model: the contract's rules over a map. Each rule returns the code that
// the service must answer with, or fine.
type sale struct {
	stock, maxQuantity int64
	paused, ended      bool
	orders             map[string]*purchase // by shopper
}

type purchase struct {
	quantity  int64
	status    string
	restocked bool
	// moneyCame is whether its payment was ever sent.
	moneyCame bool
}

const fine = "fine"

func (p *purchase) closed() bool { return p.status == "cancelled" || p.status == "expired" }

func (p *purchase) refundDue() bool { return p.moneyCame && p.closed() }

func (p *purchase) refusal() string {
	if p.closed() {
		return "order_" + p.status
	}
	return "already_paid"
}

func (s *sale) free() int64 {
	free := s.stock
	for _, p := range s.orders {
		if !p.closed() && !p.restocked {
			free -= p.quantity
		}
	}
	return free
}

func (s *sale) shortage(quantity int64) string {
	switch {
	case s.free() == 0:
		return "sold_out"
	case s.free() < quantity:
		return "not_enough_stock"
	}
	return fine
}

// admits is what a shopper without an order hears.
func (s *sale) admits(quantity int64) string {
	switch {
	case quantity > s.maxQuantity:
		return "invalid"
	case s.ended:
		return "ended"
	case s.paused:
		return "paused"
	}
	return s.shortage(quantity)
}

func (s *sale) grab(shopper string, quantity int64) (code string, won bool) {
	if s.orders[shopper] != nil {
		return fine, false
	}
	if code = s.admits(quantity); code == fine {
		s.orders[shopper] = &purchase{quantity: quantity, status: "created"}
	}
	return code, code == fine
}

func (p *purchase) pay() string {
	if p.moneyCame = true; p.closed() {
		return p.refusal()
	}
	if p.status == "created" {
		p.status = "paid"
	}
	return fine
}

func (p *purchase) cancel() string {
	if p.status != "created" && p.status != "cancelled" {
		return p.refusal()
	}
	p.status = "cancelled"
	return fine
}

func (p *purchase) expire() {
	if p.status == "created" {
		p.status = "expired"
	}
}

func (p *purchase) refund(restock bool) string {
	if p.status != "paid" && p.status != "refunded" {
		return "not_paid"
	}
	p.status, p.restocked = "refunded", p.restocked || restock
	return fine
}

func (s *sale) reinstate(p *purchase) string {
	switch {
	case p.status == "created":
		return fine
	case !p.closed():
		return p.refusal()
	}
	code := s.shortage(p.quantity)
	if code == fine {
		p.status = "created"
	}
	return code
}

func (s *sale) pause(paused bool) string {
	if s.ended {
		return "ended"
	}
	s.paused = paused
	return fine
}

func (s *sale) changeStock(stock int64) string {
	switch {
	case s.ended && stock != s.stock:
		return "not_editable"
	case stock < s.stock-s.free():
		return "already_won"
	}
	s.stock = stock
	return fine
}
