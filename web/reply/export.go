package reply

import (
	"fmt"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"seckill/order"
)

// Export streams a promotion's orders as a CSV download.
func Export(c echo.Context, orders *order.Store, promotion int64) error {
	header := c.Response().Header()
	header.Set("Content-Type", "text/csv; charset=utf-8")
	header.Set("Content-Disposition", fmt.Sprintf(`attachment; filename="promotion-%d-orders.csv"`, promotion))
	header["Cache-Control"] = noStore
	return orders.WriteCSV(c.Request().Context(), patient{c.Response()}, promotion)
}

// patient lets a download take any time, as long as it keeps moving.
type patient struct{ http.ResponseWriter }

func (p patient) Write(data []byte) (int, error) {
	if err := http.NewResponseController(p.ResponseWriter).SetWriteDeadline(time.Now().Add(time.Minute)); err != nil {
		return 0, err
	}
	return p.ResponseWriter.Write(data)
}
