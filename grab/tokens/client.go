package tokens

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"seckill/internal/endpoint"
)

const (
	dialTimeout = time.Second
	ioTimeout   = 2 * time.Second
)

var errReplicaReads = errors.New("the URL asks for reads from a replica, which may lack the latest wins")

// newClient makes one of three kinds of client, whose options share no type. Left alone,
// each ignores deadlines and dials five times for five seconds.
func newClient(text string, poolSize int) (redis.UniversalClient, error) {
	address, err := endpoint.Parse(text, "redis", "rediss", "redis+sentinel", "rediss+sentinel", "redis+cluster", "rediss+cluster", "unix")
	if err != nil {
		return nil, err
	}
	var topology string
	address.Scheme, topology, _ = strings.Cut(address.Scheme, "+")
	switch query := address.Query(); {
	case topology == "sentinel", topology == "" && query.Has("master_name"):
		return newSentinelClient(address.String(), poolSize)
	case topology == "cluster", query.Has("addr"):
		return newClusterClient(address.String(), poolSize)
	}
	o, err := redis.ParseURL(address.String())
	if err != nil {
		return nil, err
	}
	o.ContextTimeoutEnabled, o.DialerRetries, o.PoolSize = true, 1, cmp.Or(o.PoolSize, poolSize)
	o.DialTimeout, o.ReadTimeout = cmp.Or(o.DialTimeout, dialTimeout), cmp.Or(o.ReadTimeout, ioTimeout)
	return redis.NewClient(o), nil
}

func newSentinelClient(address string, poolSize int) (redis.UniversalClient, error) {
	o, err := redis.ParseFailoverURL(address)
	switch {
	case err != nil:
		return nil, err
	case o.ReplicaOnly || o.RouteByLatency || o.RouteRandomly:
		return nil, errReplicaReads
	case o.MasterName == "":
		return nil, errors.New("the URL must name the primary, with ?master_name=")
	case o.Username == "" && o.Password == "":
		o.Username, o.Password = o.SentinelUsername, o.SentinelPassword
	}
	o.ContextTimeoutEnabled, o.DialerRetries, o.PoolSize = true, 1, cmp.Or(o.PoolSize, poolSize)
	connect := cmp.Or(o.DialTimeout, dialTimeout)
	o.Dialer, o.ReadTimeout = dialer(o.TLSConfig, connect), cmp.Or(o.ReadTimeout, ioTimeout)
	// A dial starts with a question to the Sentinel in use. The client turns to the others
	// only if that fails before the dial's own time is up, which with equal limits is a race.
	// So the question is asked once, and the dial outlasts it.
	o.MaxRetries, o.DialTimeout = -1, connect+o.ReadTimeout
	return redis.NewFailoverClient(o), nil
}

func newClusterClient(address string, poolSize int) (redis.UniversalClient, error) {
	o, err := redis.ParseClusterURL(address)
	switch {
	case err != nil:
		return nil, err
	case o.ReadOnly || o.RouteByLatency || o.RouteRandomly:
		return nil, errReplicaReads
	}
	o.ContextTimeoutEnabled, o.DialerRetries, o.PoolSize = true, 1, cmp.Or(o.PoolSize, poolSize)
	o.DialTimeout, o.ReadTimeout = cmp.Or(o.DialTimeout, dialTimeout), cmp.Or(o.ReadTimeout, ioTimeout)
	o.Dialer = dialer(o.TLSConfig, o.DialTimeout)
	// A primary that is silent redirects nobody, and the client would look at the slots again only after a minute.
	o.ClusterStateReloadInterval = time.Second
	return redis.NewClusterClient(o), nil
}

// dialer reaches servers that the URL does not name. It takes a certificate for the URL's
// host or for the host that is dialled: the client alone takes only the first, so servers
// that each have their own would work until the first failover.
func dialer(config *tls.Config, timeout time.Duration) func(ctx context.Context, network, addr string) (net.Conn, error) {
	plain := &net.Dialer{Timeout: timeout}
	if config == nil {
		return plain.DialContext
	}
	byURL, byOwnHost := &tls.Dialer{NetDialer: plain, Config: config}, &tls.Dialer{NetDialer: plain, Config: config.Clone()}
	byOwnHost.Config.ServerName = ""
	return func(ctx context.Context, network, addr string) (net.Conn, error) {
		conn, err := byURL.DialContext(ctx, network, addr)
		if _, otherName := errors.AsType[x509.HostnameError](err); otherName {
			return byOwnHost.DialContext(ctx, network, addr)
		}
		return conn, err
	}
}
