package rehearsal

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/go-sql-driver/mysql"

	"seckill/grab/tokens"
	"seckill/internal/database"
	"seckill/internal/installation"
	"seckill/migrations"
	"seckill/order/queue"
)

const databasePrefix = "seckill_rehearsal_"

// makeScratch makes an installation on the shop's stores, and returns its DSN. It does
// here what the node would do at start, so that each thing is known before it exists.
func (r *rehearsal) makeScratch(ctx context.Context) (string, error) {
	// A step that Ctrl-C cut short could still take effect, after the clean-up.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	name := databasePrefix + strings.ToLower(rand.Text()[:10])
	dsn, err := r.makeDatabase(ctx, name)
	if err != nil {
		return "", err
	}
	db, err := database.Open(dsn, 2)
	if err != nil {
		return "", err
	}
	r.undo = append(r.undo, db.Close)
	if err := migrations.Apply(ctx, db); err != nil {
		return "", fmt.Errorf("SECKILL_MYSQL_DSN: %w", err)
	}
	scratch, err := installation.Load(ctx, db)
	if err != nil {
		return "", fmt.Errorf("SECKILL_MYSQL_DSN: %w", err)
	}
	if err := r.meetRedis(ctx, db, scratch.Namespace); err != nil {
		return "", fmt.Errorf("SECKILL_REDIS_URL: %w", err)
	}
	if err := r.makeStreams(ctx, scratch.Namespace); err != nil {
		return "", fmt.Errorf("SECKILL_NATS_URL: %w", err)
	}
	r.Log.Info("rehearsing apart from the shop's data", "database", name, "namespace", scratch.Namespace)
	return dsn, nil
}

func (r *rehearsal) makeDatabase(ctx context.Context, name string) (dsn string, err error) {
	shop, err := database.Open(r.MySQLDSN, 1)
	if err != nil {
		return "", fmt.Errorf("SECKILL_MYSQL_DSN %w", err)
	}
	r.undo = append(r.undo, shop.Close)
	var account string
	if err := shop.GetContext(ctx, &account, "SELECT CURRENT_USER()"); err != nil {
		return "", fmt.Errorf("SECKILL_MYSQL_DSN: %w", err)
	}
	_, err = shop.ExecContext(ctx, "CREATE DATABASE "+name)
	if database.IsRefused(err) {
		return "", fmt.Errorf("MySQL does not let this user create a scratch database. As its administrator, run:\n%s", grant(account))
	}
	r.removeLater("the database "+name, func(ctx context.Context) error {
		_, err := shop.ExecContext(ctx, "DROP DATABASE IF EXISTS "+name)
		return err
	})
	config, unparsed := mysql.ParseDSN(r.MySQLDSN)
	if err := errors.Join(err, unparsed); err != nil {
		return "", fmt.Errorf("create the scratch database: %w", err)
	}
	config.DBName = name
	return config.FormatDSN(), nil
}

// grant is the statement that lets an account, spelt user@host, rehearse.
func grant(account string) string {
	at := strings.LastIndex(account, "@")
	return fmt.Sprintf("GRANT ALL ON `%s%%`.* TO '%s'@'%s';", strings.ReplaceAll(databasePrefix, "_", `\_`), account[:at], account[at+1:])
}

func (r *rehearsal) meetRedis(ctx context.Context, db *database.Pool, namespace string) error {
	redis, err := tokens.Open(ctx, r.RedisURL, 1, namespace)
	if err != nil {
		return err
	}
	r.undo = append(r.undo, redis.Close)
	r.removeLater("the Redis keys seckill:{"+namespace+":*", func(ctx context.Context) error {
		var promotions []int64
		err := db.SelectContext(ctx, &promotions, "SELECT id FROM seckill_promotion")
		for _, id := range promotions {
			err = errors.Join(err, redis.Free(ctx, id, math.MaxInt32))
		}
		return err
	})
	return nil
}

func (r *rehearsal) makeStreams(ctx context.Context, namespace string) error {
	nats, err := queue.Connect(queue.Server{URL: r.NATSURL}, namespace, r.Log)
	if err != nil {
		return err
	}
	r.undo = append(r.undo, func() error {
		nats.Close()
		return nil
	})
	r.removeLater("the NATS streams SECKILL_"+namespace+"_*", nats.Remove)
	return nats.Prepare(ctx)
}

// removeLater adds a step to the clean-up that outwaits a short outage of its store.
func (r *rehearsal) removeLater(what string, remove func(context.Context) error) {
	r.undo = append(r.undo, func() error {
		if err := retry(context.Background(), patience, remove); err != nil {
			return fmt.Errorf("remove %s by hand: %w", what, err)
		}
		return nil
	})
}
