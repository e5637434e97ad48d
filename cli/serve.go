package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"sync"
	"time"

	"github.com/alecthomas/kong"

	"github.com/retick/retick/internal/web/inspector"
	"github.com/retick/retick/server"
)

type serveCommand struct {
	Listen     string `default:"127.0.0.1:7777" help:"UDP address for play. Use :7777 to take other machines."`
	HTTP       string `name:"http" default:"127.0.0.1:8080" help:"HTTP address for joining. Use :8080 to take other machines."`
	PublicAddr string `placeholder:"HOST:PORT" help:"UDP address that clients are told, for a server behind NAT or a proxy."`
	Bots       int    `placeholder:"N" range:"0..16384" help:"Bots to play in the main session."`
	sessionFlags
	MaxPlayers     int           `default:"${max_players}" range:"1..16384" help:"Player slots in each session."`
	SessionCores   int           `default:"1" range:"1..64" help:"Cores that one session's tick may spread over; worth it from a few hundred players."`
	MaxSpectators  int           `default:"256" range:"0..16384" help:"Spectators in each session; 0 for none."`
	SpectatorDelay time.Duration `default:"2s" range:"1ms..5m" help:"How late spectators see the match."`
	RewindCap      time.Duration `default:"200ms" range:"1ms..700ms" help:"The most that a player's round trip adds to the age of a shot."`
	RewindStrict   bool          `help:"Make the rewind cap the bound on a shot's whole age."`
	MaxRate        bitRate       `placeholder:"RATE" help:"The most that one player is sent, as in 80kbit, with IP and UDP headers counted."`
	MaxDatagram    int           `default:"1200" range:"600..1399" help:"The largest datagram, in bytes of UDP payload."`
	recordFlags
	stateFlags
	webFlags
	operatorFlags
	fleetFlags
	profileFlag
}

func (c *serveCommand) Run(env *environment, parsed *kong.Context) error {
	inForce, err := c.settle(env, parsed)
	if err != nil {
		return err
	}
	if c.Check {
		return inForce.Print(env.stdout, "config", "check")
	}
	config, err := c.config(env)
	if err != nil {
		return err
	}
	defer outliveTerminal(env.log)()
	defer c.start(env)()
	around, err := c.surround(env, &config)
	if err != nil {
		return err
	}
	defer around.close(env)
	host, err := startServer(env, config)
	if err != nil {
		return err
	}
	_, _ = fmt.Fprintf(env.stdout, "Listening on http://%s to join, and on UDP %s to play. Ctrl-C stops.\n", host.HTTPAddr(), host.UDPAddr())
	announcePage(env, host)
	_, _ = fmt.Fprintf(env.stdout, "Inspect sessions and shots at %s%s/\n", host.URL(), inspector.Path)
	stopBots := c.startBots(env, host)
	select {
	case <-env.ctx.Done():
	case <-host.Done():
	case <-around.finished():
	}
	stopBots()
	return stopServer(env, host, c.Drain)
}

func (c *serveCommand) config(env *environment) (server.Config, error) {
	config := server.Config{
		Setup: env.app.Setup, Version: env.app.Version, OnResult: env.app.OnResult, Logger: env.log,
		Listen: c.Listen, HTTP: c.HTTP, PublicAddr: c.PublicAddr, Params: c.Param,
		TickRate: c.TickRate, SnapshotEvery: c.SnapshotEvery, MaxPlayers: c.MaxPlayers, SessionCores: c.SessionCores,
		RewindCap: c.RewindCap, RewindStrict: c.RewindStrict, MaxRate: int(c.MaxRate), MaxDatagram: c.MaxDatagram,
		MaxSpectators: cmp.Or(c.MaxSpectators, -1), SpectatorDelay: c.SpectatorDelay,
		RecordDir: c.Record, RecordLimit: int64(c.RecordLimit), StateDir: c.State, SaveEvery: c.SaveEvery,
	}
	c.applyTo(&config, env.app)
	if err := cmp.Or(c.operate(&config), c.checkFleet()); err != nil {
		return config, err
	}
	switch err := config.Validate(); {
	case c.State != "" && c.Redis != "":
		return config, usagef("--state and --redis do not go together, since another server of the fleet may take a session's name while this one is down")
	case err != nil:
		return config, usageError{err}
	case c.Bots > c.MaxPlayers:
		return config, usagef("--bots must be from 0 to --max-players, which is %d, not %d", c.MaxPlayers, c.Bots)
	}
	return config, checkFiles(config)
}

// startBots has bots play until stop is called. The server goes on without one that fails.
func (c *serveCommand) startBots(env *environment, host *server.Server) (stop func()) {
	ctx, cancel := context.WithCancel(env.ctx)
	bots := newSwarm(env.app, host.URL(), 1)
	bots.config.Addr = fromThisMachine(host.UDPAddr()).String()
	_ = bots.useKeys(c.TokenKey) // the server has started with them
	var running sync.WaitGroup
	for number := range c.Bots {
		running.Go(func() {
			if err := bots.play(ctx, number, nil); err != nil && ctx.Err() == nil {
				env.log.Warn("a bot has stopped", "bot", number+1, "error", err)
			}
		})
	}
	return func() {
		cancel()
		left := make(chan struct{})
		go func() {
			running.Wait()
			close(left)
		}()
		select {
		case <-left:
		case <-time.After(stuckPatience):
			env.log.Warn("a bot is stuck in the game's code, and the server stops without it")
		}
	}
}

func fromThisMachine(addr netip.AddrPort) netip.AddrPort {
	if addr.Addr().IsUnspecified() {
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), addr.Port())
	}
	return addr
}
