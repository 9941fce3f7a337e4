package reply

import (
	"context"
	"fmt"
	"io"

	"github.com/labstack/echo/v4"

	"seckill/order"
	"seckill/web/bridge"
)

// Export streams a promotion's orders as a CSV download.
func Export(c echo.Context, orders *order.Store, promotion int64) error {
	err := bridge.Stream(c.Response().Writer, func(to io.Writer) error { return orders.WriteCSV(context.Background(), to, promotion) })
	if err != nil {
		return err
	}
	header := c.Response().Header()
	header.Set("Content-Type", "text/csv; charset=utf-8")
	header.Set("Content-Disposition", fmt.Sprintf(`attachment; filename="promotion-%d-orders.csv"`, promotion))
	header["Cache-Control"] = noStore
	return nil
}
