package order

import "errors"

// A run is orders that differ only in their number and shopper, as those of one batch do.
// Messages and the feed hold runs, which are a third of the size and of the work.
type run struct {
	Alike   Order    `cbor:"1,keyasint"`
	Numbers []Number `cbor:"2,keyasint"`
	UserIDs []string `cbor:"3,keyasint"`
}

func runsOf(orders []Order) (runs []run) {
	numbers, users := make([]Number, len(orders)), make([]string, len(orders))
	start := 0
	for i, o := range orders {
		numbers[i], users[i] = o.Number, o.UserID
		if o.Number, o.UserID = "", ""; i == 0 || o != runs[len(runs)-1].Alike {
			runs, start = append(runs, run{Alike: o}), i
		}
		last := &runs[len(runs)-1]
		last.Numbers, last.UserIDs = numbers[start:i+1], users[start:i+1]
	}
	return runs
}

func ordersOf(runs []run) ([]Order, error) {
	size := 0
	for i := range runs {
		if size += len(runs[i].Numbers); len(runs[i].Numbers) != len(runs[i].UserIDs) {
			return nil, errors.New("a run has not as many shoppers as numbers")
		}
	}
	orders := make([]Order, 0, size)
	for _, r := range runs {
		for i := range r.Numbers {
			r.Alike.Number, r.Alike.UserID = r.Numbers[i], r.UserIDs[i]
			orders = append(orders, r.Alike)
		}
	}
	return orders, nil
}
