package tokens

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
)

// ErrRefused marks a failure to connect that waiting does not mend.
var ErrRefused = errors.New("this Redis cannot be used")

const (
	dialTimeout = time.Second
	ioTimeout   = 2 * time.Second
)

// Open connects to the Redis that a URL names, and makes sure that it can run the scripts.
//
//	redis://:password@host:6379/0, rediss://..., unix:///path      one server
//	redis+sentinel://host:26379?master_name=m&addr=host2:26379     Sentinel
//	redis+cluster://:password@host:6379?addr=host2:6379            Cluster
func Open(ctx context.Context, address string, poolSize int, namespace string) (*Store, error) {
	logging.Disable() // every failure reaches a caller, who logs it once
	client, err := newClient(address, poolSize)
	if parsing, ok := errors.AsType[*url.Error](err); ok {
		err = fmt.Errorf("%s: the URL must look like redis://:password@host:6379", parsing.Op) // its message quotes the password
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrRefused, err)
	}
	s := &Store{client: client, namespace: namespace}
	if err := s.probe(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// newClient sets the same options on each of the three kinds of client, which share no type.
// Left alone, they ignore deadlines and dial five times for five seconds.
func newClient(address string, poolSize int) (redis.UniversalClient, error) {
	scheme, rest, _ := strings.Cut(address, "://")
	scheme, topology, _ := strings.Cut(scheme, "+")
	address = scheme + "://" + rest
	if topology == "" && strings.Contains(rest, "master_name=") {
		topology = "sentinel"
	} else if topology == "" && strings.Contains(rest, "addr=") {
		topology = "cluster"
	}
	switch topology {
	case "":
		o, err := redis.ParseURL(address)
		if err != nil {
			return nil, err
		}
		o.ContextTimeoutEnabled, o.DialerRetries, o.PoolSize = true, 1, cmp.Or(o.PoolSize, poolSize)
		o.DialTimeout, o.ReadTimeout = cmp.Or(o.DialTimeout, dialTimeout), cmp.Or(o.ReadTimeout, ioTimeout)
		return redis.NewClient(o), nil
	case "sentinel":
		o, err := redis.ParseFailoverURL(address)
		if err != nil {
			return nil, err
		}
		o.ContextTimeoutEnabled, o.DialerRetries, o.PoolSize = true, 1, cmp.Or(o.PoolSize, poolSize)
		o.DialTimeout, o.ReadTimeout = cmp.Or(o.DialTimeout, dialTimeout), cmp.Or(o.ReadTimeout, ioTimeout)
		return redis.NewFailoverClient(o), nil
	case "cluster":
		o, err := redis.ParseClusterURL(address)
		if err != nil {
			return nil, err
		}
		o.ContextTimeoutEnabled, o.DialerRetries, o.PoolSize = true, 1, cmp.Or(o.PoolSize, poolSize)
		o.DialTimeout, o.ReadTimeout = cmp.Or(o.DialTimeout, dialTimeout), cmp.Or(o.ReadTimeout, ioTimeout)
		return redis.NewClusterClient(o), nil
	}
	return nil, errors.New("the URL's scheme must be redis, rediss or unix, with +sentinel or +cluster if need be")
}

func (s *Store) probe(ctx context.Context) error {
	const probe = "#!lua flags=no-writes\nreturn string.match(redis.call('INFO', 'replication'), 'master_replid:(%x+)') or ''"
	id, err := s.client.Eval(ctx, probe, []string{s.key(0, stateKey)}).Text()
	switch {
	case redis.IsAuthError(err):
		return fmt.Errorf("%w: %w", ErrRefused, err)
	case redis.HasErrorPrefix(err, "MOVED"):
		return fmt.Errorf("%w: it is a Cluster, so start the URL with redis+cluster://", ErrRefused)
	case redis.IsPermissionError(err), err != nil && strings.HasPrefix(err.Error(), "ERR"), err == nil && id == "":
		return errors.Join(fmt.Errorf("%w: it must be version 7 or later, and allow INFO inside a script", ErrRefused), err)
	}
	return err
}
