package cli

import (
	"cmp"
	"errors"
	"net/url"
	"os"
	"strings"

	"github.com/retick/retick/internal/cluster/agones"
	"github.com/retick/retick/internal/cluster/extension"
	"github.com/retick/retick/internal/cluster/fleet"
	"github.com/retick/retick/server"
)

// fleetFlags are those of serve that concern other servers.
type fleetFlags struct {
	Redis     string `secret:"" placeholder:"URL" help:"Share sessions, spectators and the leaderboard with the other servers at this Redis, as in redis://HOST:6379."`
	PublicURL string `name:"public-url" placeholder:"URL" help:"Where other servers send browsers to find this one's HTTP, if that is behind a proxy or NAT."`
}

func (f *fleetFlags) checkFleet() error {
	if f.Redis != "" {
		if err := fleet.CheckURL(f.Redis); err != nil {
			return usageError{err}
		}
	}
	u, err := url.Parse(f.PublicURL)
	if f.PublicURL != "" && (err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" ||
		f.PublicURL != u.Scheme+"://"+u.Host+u.EscapedPath()) {
		return usageError{errors.New("the public URL must look like https://eu1.games.example, with no user or query")}
	}
	return nil
}

// surroundings are what a server is plugged into. Either may be nil.
type surroundings struct {
	fleet  *fleet.Fleet
	agones *agones.Agent
}

func (c *serveCommand) surround(env *environment, config *server.Config) (s surroundings, err error) {
	points := extension.Of(config)
	if port := os.Getenv(agones.PortVariable); port != "" {
		s.agones, err = agones.Connect(env.ctx, agones.Config{Port: port, Secure: config.HTTPS != "", Idle: c.SessionIdle, Logger: env.log})
		if errors.Is(err, agones.ErrPort) {
			return s, usageError{err}
		} else if err != nil {
			return s, err
		}
		s.agones.Plug(points)
		// It is no error, since the SDK's local mode leaves the port free.
		if strings.HasSuffix(config.HTTP, ":8080") || strings.HasSuffix(config.HTTPS, ":8080") {
			env.log.Warn("in a pod, the Agones sidecar holds port 8080; choose another, as in --http :8090")
		}
	}
	points.Addresses = func() (public extension.Public) {
		if s.agones != nil {
			public = s.agones.Public()
		}
		public.URL = cmp.Or(c.PublicURL, public.URL)
		return public
	}
	if c.Redis != "" {
		s.fleet, err = fleet.Connect(env.ctx, fleet.Config{URL: c.Redis, Game: env.app.Name, Guests: len(config.TokenKeys) == 0, Logger: env.log})
		if err != nil {
			return s, err
		}
		s.fleet.Plug(points)
	}
	return s, nil
}

// finished is closed when the server has played the match that it was allocated for.
func (s surroundings) finished() <-chan struct{} {
	if s.agones == nil {
		return nil
	}
	return s.agones.Finished()
}

// close follows the server's. Agones comes last, since it may then kill the process at once.
func (s surroundings) close(env *environment) {
	if s.fleet != nil {
		s.fleet.Close()
	}
	if s.agones != nil {
		s.agones.Close(env.ctx)
	}
}
