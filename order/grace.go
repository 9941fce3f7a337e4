package order

import (
	"context"
	"time"
)

const (
	// outageAfter is the silence that counts as an outage. Attend runs every second.
	outageAfter = 2500 * time.Millisecond
	maxGrace    = time.Minute
)

// Attend notes that a scheduler has reached MySQL, and reports whether orders may expire.
//
// After a time in which none did, payments could not land either. Expiry then waits for as
// long again, up to a minute, so that their retries come first. The times are in MySQL, so
// the wait holds for every scheduler, a new one too.
func (s *Store) Attend(ctx context.Context) (mayExpire bool, err error) {
	// SYSDATE is when the statement runs. NOW is when it began, which may be before a freeze.
	_, err = s.db.ExecContext(ctx, `
		UPDATE seckill_installation SET
			expire_from = IF(TIMESTAMPDIFF(MICROSECOND, reached_at, SYSDATE(3)) > ?,
				GREATEST(COALESCE(expire_from, reached_at),
					SYSDATE(3) + INTERVAL LEAST(TIMESTAMPDIFF(MICROSECOND, reached_at, SYSDATE(3)), ?) MICROSECOND),
				expire_from),
			reached_at = SYSDATE(3)`, outageAfter.Microseconds(), maxGrace.Microseconds())
	if err == nil {
		err = s.db.GetContext(ctx, &mayExpire, "SELECT COALESCE(expire_from <= reached_at, TRUE) FROM seckill_installation")
	}
	return mayExpire, err
}
