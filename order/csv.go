package order

import (
	"bufio"
	"context"
	"encoding/csv"
	"io"
	"regexp"
	"strconv"
	"strings"
)

var csvHeader = []string{
	"order_number", "promotion_id", "user_id", "goods_id", "quantity", "unit_price", "total_amount", "currency",
	"status", "created_at", "pay_by", "paid_at", "closed_at", "payment_ref", "version",
}

// WriteCSV writes every stored order of a promotion, oldest first, in flat memory.
func (s *Store) WriteCSV(ctx context.Context, to io.Writer, promotion int64) error {
	// Without the byte order mark, Excel reads the file in the machine's own code page.
	buffered := bufio.NewWriterSize(to, 64<<10)
	_, _ = buffered.WriteString("\uFEFF") // an error stays with the writer, and Flush reports it
	file := csv.NewWriter(buffered)
	file.UseCRLF = true
	_ = file.Write(csvHeader)
	err := s.Each(ctx, promotion, func(orders []Order) error {
		for i := range orders {
			v := orders[i].View("")
			err := file.Write([]string{
				string(v.Number), strconv.FormatInt(v.PromotionID, 10), asText(v.UserID), asText(v.GoodsID),
				strconv.FormatInt(v.Quantity, 10), v.UnitPrice, v.TotalAmount, v.Currency, string(v.Status),
				v.CreatedAt.String(), v.PayBy.String(), v.PaidAt.String(), v.ClosedAt.String(),
				asText(v.PaymentRef), strconv.FormatInt(v.Version, 10),
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return buffered.Flush()
}

var (
	// A formula can start a cell, and also follow the separator that another locale splits at.
	formula = regexp.MustCompile(`(^|[;\t\r\n])([ \f"]*[-+=@＝＋－＠])`)
	// A spreadsheet rounds a number of over 15 digits, drops leading zeros, and expands 1E5.
	mangled = regexp.MustCompile(`^(\d{16,}|0\d+|\d+[eE]\d+)$`)
)

// asText puts an apostrophe before whatever a spreadsheet would run or alter.
func asText(cell string) string {
	switch {
	case cell == "":
		return cell
	case cell[0] == '\t' || cell[0] == '\r' || cell[0] == '\n':
		return "'" + formula.ReplaceAllString(cell, "$1'$2")
	case cell[0] >= '0' && cell[0] <= '9' && mangled.MatchString(cell):
		return "'" + cell
	case strings.ContainsAny(cell, "-+=@＝＋－＠") && formula.MatchString(cell):
		return formula.ReplaceAllString(cell, "$1'$2")
	}
	return cell
}
