package tokens

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"seckill/internal/endpoint"
)

// ErrRefused marks a failure to connect that waiting does not mend.
var ErrRefused = errors.New("this Redis cannot be used")

// Open connects to the Redis that a URL names, and makes sure that it can run the scripts.
//
//	redis://:password@host:6379/0, rediss://..., unix:///path                 one server
//	redis+sentinel://:password@host:26379?master_name=m&addr=host2:26379     Sentinel
//	redis+cluster://:password@host:6379?addr=host2:6379                       Cluster
func Open(ctx context.Context, address string, poolSize int, namespace string) (*Store, error) {
	logging.Disable() // every failure reaches a caller, who logs it once
	client, err := newClient(address, poolSize)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrRefused, err)
	}
	s := &Store{client: client, namespace: namespace}
	if err := explain(s.probe(ctx)); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// probe does what each script does first. It counts as a write, so a replica refuses it.
func (s *Store) probe(ctx context.Context) error {
	if _, single := s.client.(*redis.Client); single {
		// The script would pass on the one server of a Cluster that has its key.
		info, err := s.client.Info(ctx, "cluster").Result()
		if err != nil {
			return err
		}
		if strings.Contains(info, "cluster_enabled:1") {
			return fmt.Errorf("%w: it is a Cluster, so add +cluster to the URL's scheme", ErrRefused)
		}
	}
	const probe = "#!lua flags=allow-oom\nreturn string.match(redis.call('INFO', 'replication'), 'master_replid:(%x+)') or ''"
	id, err := s.client.Eval(ctx, probe, []string{s.key(0, stateKey)}).Text()
	if err == nil && id == "" {
		return fmt.Errorf("%w: its INFO shows no master_replid", ErrRefused)
	}
	return err
}

// explain marks the failures of a probe that are there to stay.
func explain(err error) error {
	switch {
	case err == nil, redis.IsMaxClientsError(err):
		return err
	case redis.IsAuthError(err), endpoint.IsUntrusted(err), redis.HasErrorPrefix(err, "This instance has cluster support disabled"):
		return fmt.Errorf("%w: %w", ErrRefused, err)
	case errors.Is(err, redis.Nil):
		return fmt.Errorf("%w: the Sentinels watch no primary with that master_name", ErrRefused)
	case redis.IsPermissionError(err), strings.HasPrefix(err.Error(), "ERR"):
		return fmt.Errorf("%w: it must be version 7 or later, and allow INFO, scripts and the keys seckill:*: %w", ErrRefused, err)
	}
	return err
}
