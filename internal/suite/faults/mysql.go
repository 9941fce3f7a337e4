package faults

import (
	"strings"

	"github.com/stretchr/testify/require"

	"seckill/internal/rig"
)

var mysqlFaults = []Fault{
	{"MySQL down", MySQL, selling, func(s *Scene) func() {
		s.mysql.Kill()
		return s.mysql.Start
	}},
	{"MySQL frozen", MySQL, selling, func(s *Scene) func() {
		s.mysql.Freeze()
		return s.mysql.Resume
	}},
	{"COMMIT lost", 0, selling, loseAt(beforeCommit)},
	{"answer to a COMMIT lost", 0, selling, loseAt(afterCommit)},
	{"deadlock", 0, selling, deadlock},
}

// deadlock takes the writer's two locks in the opposite order: first the place of
// the next order, and then the promotion's row.
func deadlock(s *Scene) func() {
	tx, err := s.DB.Beginx()
	require.NoError(s.tb, err)
	defer func() { _ = tx.Rollback() }()
	exec := func(statement string, args ...any) {
		_, err := tx.Exec(statement, args...)
		require.NoError(s.tb, err)
	}

	// MySQL sacrifices the transaction that has done less, which must be the writer's.
	exec("INSERT INTO seckill_admin_log (key_name, action, promotion_id, order_number, detail) VALUES ('', '', 0, '', '')" +
		strings.Repeat(", ('', '', 0, '', '')", 5000))
	exec("SELECT 1 FROM seckill_order WHERE promotion_id = ? AND created_at > UTC_TIMESTAMP(3) FOR UPDATE", s.Sale.ID)
	rig.Until(s.tb, "the writer waits to insert", func() bool {
		var waiting bool
		err := s.DB.Get(&waiting, `
			SELECT COUNT(*) > 0 FROM information_schema.processlist
			WHERE db = DATABASE() AND id <> CONNECTION_ID() AND info LIKE '%INSERT INTO seckill_order%' AND time >= 2`)
		return err == nil && waiting // MySQL 9 cannot list a statement that has binary data in it
	})
	exec("SELECT 1 FROM seckill_promotion WHERE id = ? FOR UPDATE", s.Sale.ID)
	return nothing
}
