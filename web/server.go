package web

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/labstack/echo/v4"
	"golang.org/x/sync/errgroup"

	"seckill/internal/problem"
	"seckill/web/bridge"
	"seckill/web/reply"
)

var errStarting = problem.New(problem.Unavailable, "the node is waiting for its stores")

// A Server answers on the public address, and on the admin's if that is another.
type Server struct {
	public, admin *door
	errors        *reply.Errors
	log           *slog.Logger
}

// A door is one listener, whose routes are swapped in once the node has met its stores.
type door struct {
	listener net.Listener
	routes   atomic.Pointer[echo.Echo]
}

func (d *door) ServeHTTP(w http.ResponseWriter, r *http.Request) { d.routes.Load().ServeHTTP(w, r) }

// NewServer returns a server that answers probes, and 503 to all else until Open. The
// admin's listener may be nil.
func NewServer(public, admin net.Listener, log *slog.Logger) *Server {
	s := &Server{errors: reply.NewErrors(log), log: log}
	starting := newRouter(s.errors, func() Health { return Health{} })
	starting.RouteNotFound("/*", func(echo.Context) error { return errStarting })
	open := func(listener net.Listener) *door {
		d := &door{listener: listener}
		d.routes.Store(starting)
		return d
	}
	if s.public = open(public); admin != nil {
		s.admin = open(admin)
	}
	return s
}

// Open puts the real routes in place. The context ends when the node begins to stop.
func (s *Server) Open(stopping context.Context, config Config) {
	public := newRouter(s.errors, config.Health)
	addPublic(stopping, public, config)
	if s.admin == nil {
		addAdmin(public, config)
	} else {
		admin := newRouter(s.errors, config.Health)
		addAdmin(admin, config)
		s.admin.routes.Store(admin)
	}
	s.public.routes.Store(public)
}

// Run serves until the context ends, and then until the answers in flight are sent.
func (s *Server) Run(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, d := range []*door{s.public, s.admin} {
		if d == nil {
			continue
		}
		server := &bridge.Server{
			Handler: d, Refuse: s.errors.Refuse, Log: s.log, Arrive: 10 * time.Second, Leave: time.Minute, Drain: 10 * time.Second,
			Idle: 75 * time.Second, // longer than a load balancer's usual minute, so that it hangs up first
		}
		group.Go(func() error { return server.Run(ctx, d.listener) })
	}
	return group.Wait()
}
