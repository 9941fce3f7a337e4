package topology_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"seckill/internal/rig"
)

// The permissions that docs/stores.md asks for.
const (
	redisRights    = "~seckill:* +@read +@write +@scripting +@connection -@dangerous +info +time +cluster|shards +cluster|slots"
	sentinelRights = "&* +@connection +subscribe +sentinel|get-master-addr-by-name +sentinel|sentinels"
)

// A redisServer speaks only TLS. The test is its operator.
type redisServer struct {
	*rig.Process
	admin *redis.Client
}

func startRedis(tb testing.TB, as identity, config string) *redisServer {
	return startRedisProgram(tb, as, redisRights, fmt.Sprintf("save \"\"\nrepl-diskless-sync-delay 0\nmasterauth %s\n%s", adminPassword, config))
}

func startRedisProgram(tb testing.TB, as identity, rights, config string, args ...string) *redisServer {
	addr, ca := rig.FreeAddr(tb), authorityOf(tb)
	file := rig.WriteFile(tb, "redis.conf", fmt.Sprintf(`
		bind 127.0.0.1
		port 0
		tls-port %s
		tls-cert-file %s
		tls-key-file %s
		tls-ca-cert-file %s
		tls-auth-clients no
		tls-replication yes
		requirepass %s
		user shop on ">%s" %s
		%s
	`, rig.Port(addr), as.cert, as.key, ca.file, adminPassword, shopPassword, rights, config))
	server := &redisServer{
		Process: rig.NewProcess(tb, addr, nil, append([]string{rig.RedisProgram(tb), file}, args...)...),
		admin:   redis.NewClient(&redis.Options{Addr: addr, Password: adminPassword, TLSConfig: ca.trusting(as)}),
	}
	tb.Cleanup(func() { _ = server.admin.Close() })
	server.Start()
	return server
}

func (s *redisServer) do(t *testing.T, command ...any) {
	t.Helper()
	require.NoError(t, s.admin.Do(t.Context(), command...).Err(), "%v", command)
}

// reports says whether the text of a command's reply has a part.
func (s *redisServer) reports(t *testing.T, part string, command ...any) bool {
	return strings.Contains(fmt.Sprint(s.admin.Do(t.Context(), command...).Val()), part)
}

func (s *redisServer) awaitSync(t *testing.T) {
	rig.Until(t, s.String()+" follows its primary", func() bool { return s.reports(t, "master_link_status:up", "INFO", "replication") })
}
