package rehearsal

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	json "github.com/goccy/go-json/v2"

	"seckill/internal/auth"
	"seckill/internal/local"
)

// A node is the rehearsal's own `seckill serve`.
type node struct {
	local.Child
	logFile  string
	adminKey string
	trust    auth.Trust
	client   *http.Client
	// api is known once the node is ready.
	api string
}

func (r *rehearsal) startNode(folder, scratchDSN string) (*node, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	n := &node{
		logFile: filepath.Join(folder, "node.log"), adminKey: rand.Text() + rand.Text(),
		trust:  auth.Trust{Secrets: []string{rand.Text() + rand.Text()}, UserClaim: "sub"},
		client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clicks*r.AtOnce + 1}},
	}
	// An inherited setting could name the shop's webhook or its addresses. Of two alike, the last counts.
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "SECKILL_") })
	env = slices.Concat(env, r.Settings, []string{
		"SECKILL_MYSQL_DSN=" + scratchDSN, "SECKILL_DATA_DIR=" + filepath.Join(folder, "data"),
		"SECKILL_LISTEN=127.0.0.1:0", "SECKILL_LOG_FORMAT=json",
		"SECKILL_ADMIN_KEY=" + n.adminKey, "SECKILL_JWT_SECRET=" + n.trust.Secrets[0],
	})
	if n.Child, err = local.StartChild(n.logFile, env, program, "serve"); err != nil {
		return nil, err
	}
	r.undo = append(r.undo, func() error {
		n.client.CloseIdleConnections()
		select {
		case <-n.Exited():
			return n.Stop() // which says why it ended
		default:
			_ = n.Stop() // its data is about to go, so how it stops is of no account
			return nil
		}
	})
	return n, nil
}

// awaitReady learns the port from the node's log, so no other program can take it in between.
func (n *node) awaitReady(ctx context.Context) error {
	return retry(ctx, 4*patience, func(context.Context) error {
		log, err := os.ReadFile(n.logFile)
		for line := range bytes.Lines(log) {
			var entry struct {
				Message string `json:"msg"`
				Listen  string `json:"listen"`
			}
			if json.Unmarshal(line, &entry) == nil && entry.Message == "ready" {
				n.api = "http://" + entry.Listen + "/api/v1"
				return nil
			}
		}
		return errors.Join(err, fmt.Errorf("the rehearsal's node is not ready:\n%s", log))
	})
}

// call sends a request, and hands the answer to read. It returns how long all that took.
func (n *node) call(ctx context.Context, method, path, bearer, body string, read func(*http.Response) error) (time.Duration, error) {
	request, err := http.NewRequestWithContext(ctx, method, n.api+path, strings.NewReader(body))
	if err != nil {
		return 0, err
	}
	request.Header.Set("Authorization", "Bearer "+bearer)
	began := time.Now()
	response, err := n.client.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	err = read(response)
	return time.Since(began), err
}

// admin is a call with the admin key, which must succeed.
func (n *node) admin(ctx context.Context, method, path, body string, read func(io.Reader) error) error {
	_, err := n.call(ctx, method, "/admin"+path, n.adminKey, body, func(response *http.Response) error {
		if response.StatusCode/100 == 2 {
			return read(response.Body)
		}
		problem, _ := io.ReadAll(response.Body) // the status stands without it
		return fmt.Errorf("%s /admin%s was answered %d %s", method, path, response.StatusCode, problem)
	})
	return err
}

func into[T any](value *T) func(io.Reader) error {
	return func(body io.Reader) error { return json.UnmarshalRead(body, value) }
}
