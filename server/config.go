package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/retick/retick/internal/cluster/extension"
	"github.com/retick/retick/internal/cluster/leaderboard"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/recording"
	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/session/savefile"
	"github.com/retick/retick/internal/state/codec"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/transport/link"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/ticket"
)

// Config describes a server. Only Setup is required.
type Config struct {
	// Setup declares the game. It runs once for each session, perhaps for several at the same time.
	Setup func(*netsys.Game)
	// Version is the game's. A client with another is refused.
	Version string
	// Params are each session's public parameters, such as the map. Setup reads them on both sides.
	Params map[string]string

	// Listen is the UDP address, by default 127.0.0.1:7777. Port 0 picks a free one.
	Listen string
	// HTTP is the address on which clients ask to join, by default 127.0.0.1:8080. Port 0 picks a free one.
	HTTP string
	// PublicAddr is the UDP address that clients are told, for a server behind NAT or a proxy. By default
	// they are told Listen, with the host that they asked if that is a wildcard.
	PublicAddr string

	// Web makes the game playable in a browser.
	Web Web
	// Origins lists other sites whose pages may use the server, such as "https://games.example".
	Origins []string
	// TrustedProxies are the networks whose X-Forwarded-For header says where a request came from.
	TrustedProxies []netip.Prefix
	// HTTPS is an address on which all that HTTP serves is served over TLS too. It needs CertFile and KeyFile.
	HTTPS string
	// CertFile and KeyFile are a certificate chain and its key in PEM, for HTTPS and WebTransport. They are
	// read again every minute. Without them WebTransport signs its own certificates, which pages trust by hash.
	CertFile, KeyFile string
	// WebTransport is the UDP address for browsers, or "off". By default it is that of HTTPS, or else of
	// HTTP, with any free port if that one is taken. If it cannot be opened, browsers use WebSocket.
	WebTransport string

	// TickRate is the ticks in a second, from 1 to 128. The default is 20.
	TickRate int
	// SnapshotEvery is the ticks between snapshots, at most a second's worth. The default is 1.
	SnapshotEvery int
	// MaxPlayers is the number of player slots in each session. The default is 64.
	MaxPlayers int
	// MaxSpectators is how many may watch each session. The default is 256, and a negative number means none.
	MaxSpectators int
	// SpectatorDelay is how late spectators get each tick, up to five minutes. The default is 2 s.
	SpectatorDelay time.Duration
	// MaxSessions is how many sessions may run at once, "main" included. The default is 64.
	MaxSessions int
	// SessionCores is the most cores that one session's tick spreads over, up to 64. The default is 1. More are
	// worth it from a few hundred players, and change nothing that is sent.
	SessionCores int
	// SessionIdle is how long a session other than "main" lasts without a player. The default is a minute.
	SessionIdle time.Duration

	// MaxRate is the most bits a second that one player or spectator is sent, with IP and UDP headers. It is at least
	// 16,000, or zero for no ceiling. Below it, the server finds each link's rate by itself.
	MaxRate int
	// MaxDatagram is the largest UDP payload that is sent, from 600 to 1,399 bytes. The default is 1,200. Below it, the
	// server finds each path's limit by itself.
	MaxDatagram int

	// RewindCap bounds what a player's round trip adds to the age of its shots. The default is 200 ms.
	RewindCap time.Duration
	// RewindStrict makes RewindCap the bound on the whole age, view delay and input queue included.
	RewindStrict bool

	// RecordDir is a folder in which each session is recorded, to a new file of its own. Empty means none.
	RecordDir string
	// RecordLimit is the most bytes that the recordings in RecordDir may take. The oldest are deleted to make room.
	// Zero means no limit.
	RecordLimit int64

	// StateDir is a folder in which each session is saved, every SaveEvery and when the server stops. The next server
	// resumes them from it, and their clients return by themselves. Empty means none. docs/running/saves.md has the whole story.
	StateDir string
	// SaveEvery is the most that a crash loses of a saved session. The default is 10 s.
	SaveEvery time.Duration

	// OnResult is called once for each session that its game ends, after the clients have been told. Each call has
	// a goroutine of its own and 10 s, which Close waits for. If it fails or panics, the result goes to the log.
	OnResult func(context.Context, SessionResult) error

	// Handlers answer the calls of every session; see netsys.NewCall. Up to 1,024 run at once, and further calls wait.
	Handlers []netsys.Handler
	// CallTimeout is how long a call has, with any wait for its turn, up to ten minutes. The default is 5 s. A session
	// that ends waits that long for its last calls, and so does Close.
	CallTimeout time.Duration

	// TokenKeys are shared with a backend that issues tickets; see package ticket. With any, POST /join is off and
	// only the operator can list sessions. Give two while the backend changes from one to the other.
	TokenKeys []ticket.Key
	// OperatorKey, of at least 16 characters, opens the routes that control sessions or show what players must
	// not see. Without one they answer only on the server's machine.
	OperatorKey string

	// Logger is slog.Default() if nil.
	Logger *slog.Logger

	// These are the constants of the same names, unless a test shortens them.
	closePatience, controlPatience time.Duration

	// writeSave is savefile.File.Write, unless a test stands in for the disk.
	writeSave func(savefile.File, *codec.Writer) error

	recordings *recording.Folder // shared by all sessions
	extensions                   //nolint:unused // extension.Of reaches it
}

// extensions is embedded under this name so that it stays out of the API.
type extensions = extension.Holder //nolint:unused // as above

func (c *Config) points() *extension.Points { return extension.Of(c) }

// keyed reports whether a backend, and not the server itself, gives out the tickets.
func (c *Config) keyed() bool { return len(c.TokenKeys) > 0 }

// routed reports whether a fleet decides where a session is.
func (c *Config) routed(name string) bool { return c.points().Fleet != nil && extension.Routed(name) }

func (c Config) withDefaults() Config {
	c.Listen, c.HTTP = cmp.Or(c.Listen, "127.0.0.1:7777"), cmp.Or(c.HTTP, "127.0.0.1:8080")
	c.TickRate, c.MaxSessions = cmp.Or(c.TickRate, session.DefaultHz), cmp.Or(c.MaxSessions, 64)
	c.Params, c.Logger = maps.Clone(c.Params), cmp.Or(c.Logger, slog.Default())
	c.SessionIdle, c.MaxDatagram = cmp.Or(c.SessionIdle, time.Minute), cmp.Or(c.MaxDatagram, link.DefaultDatagram)
	c.CallTimeout = cmp.Or(c.CallTimeout, game.DefaultCallTimeout)
	c.closePatience, c.controlPatience = cmp.Or(c.closePatience, closePatience+c.callPatience()), cmp.Or(c.controlPatience, controlPatience)
	c.SaveEvery = cmp.Or(c.SaveEvery, 10*time.Second)
	if c.writeSave == nil {
		c.writeSave = savefile.File.Write
	}
	c.recordings = &recording.Folder{Dir: c.RecordDir, Limit: c.RecordLimit}
	if c.points().Board == nil {
		c.points().Board = &leaderboard.Memory{}
	}
	return c
}

// Validate names the first setting that is missing or out of range. It opens no port and does not run Setup.
func (c Config) Validate() error {
	switch c = c.withDefaults(); {
	case c.Setup == nil:
		return errors.New("server.Config.Setup is nil; set it to the function that declares the game")
	case c.MaxSessions < 1:
		return fmt.Errorf("a server needs room for at least 1 session, not %d", c.MaxSessions)
	case c.SessionIdle < 0:
		return fmt.Errorf("an empty session cannot last for %v", c.SessionIdle)
	case c.MaxDatagram < link.MinDatagram || c.MaxDatagram > link.MaxDatagram:
		return fmt.Errorf("the largest datagram must be from %d to %d bytes, not %d", link.MinDatagram, link.MaxDatagram, c.MaxDatagram)
	case c.CallTimeout < 0 || c.CallTimeout > maxCallTimeout:
		return fmt.Errorf("a call's timeout can be up to %v, not %v", maxCallTimeout, c.CallTimeout)
	case c.SaveEvery < 0:
		return fmt.Errorf("sessions cannot be saved every %v", c.SaveEvery)
	case c.StateDir != "" && c.points().Fleet != nil:
		return errors.New("a server in a fleet cannot save its sessions, since another may take their names while it is down")
	case c.RecordLimit < 0:
		return fmt.Errorf("recordings cannot be limited to %d bytes; zero means no limit", c.RecordLimit)
	}
	if err := cmp.Or(c.validateKeys(), c.checkParams(c.Params)); err != nil {
		return err
	}
	return cmp.Or(checkAddr("UDP", c.Listen), checkAddr("HTTP", c.HTTP), checkPublicAddr(c.PublicAddr), c.validateWeb(), c.session().Validate())
}

// minOperatorKey is in bytes. Nothing limits the rate of guesses, so the length has to.
const minOperatorKey = 16

// validateKeys quotes no key.
func (c Config) validateKeys() error {
	seen := map[uint32]bool{}
	for _, key := range c.TokenKeys {
		switch {
		case seen[key.ID]:
			return fmt.Errorf("two token keys have the id %d; give the new one another", key.ID)
		case key.Secret == [32]byte{}:
			return fmt.Errorf("token key %d is all zeros; give it 32 random bytes", key.ID)
		}
		seen[key.ID] = true
	}
	unfit := strings.ContainsFunc(c.OperatorKey, func(r rune) bool { return r <= ' ' || r > '~' })
	if c.OperatorKey != "" && (unfit || len(c.OperatorKey) < minOperatorKey) {
		return fmt.Errorf("the operator key needs at least %d characters, all ASCII and no spaces; openssl rand -hex 32 makes one", minOperatorKey)
	}
	return nil
}

// checkParams finds out, without starting a session, whether its parameters fit in a handshake.
func (c Config) checkParams(params map[string]string) error {
	if _, nameless := params[""]; nameless {
		return errors.New("a session's parameter needs a name")
	}
	config := c.session().WithDefaults()
	terms := wire.Terms{Rate: config.Rate, MaxPlayers: config.MaxPlayers, Params: params}
	welcome, err := wire.Welcome{Terms: terms, Freeze: config.Freeze}.Bytes()
	if size := len(welcome) + link.WelcomeOverhead; size > c.MaxDatagram {
		return fmt.Errorf("the session's parameters need a datagram of %d bytes, and the largest is %d; shorten them", size, c.MaxDatagram)
	}
	return err
}

func splitAddr(addr string) (host string, port uint16, ok bool) {
	host, digits, splitErr := net.SplitHostPort(addr)
	number, portErr := strconv.ParseUint(digits, 10, 16)
	return host, uint16(number), splitErr == nil && portErr == nil
}

func checkAddr(kind, addr string) error {
	if _, _, ok := splitAddr(addr); !ok {
		return fmt.Errorf("the %s address %q must be HOST:PORT, with a port up to 65535", kind, addr)
	}
	return nil
}

func checkPublicAddr(addr string) error {
	host, port, ok := splitAddr(addr)
	if addr != "" && (!ok || host == "" || port == 0 || net.ParseIP(host).IsUnspecified()) {
		return fmt.Errorf("the public address %q must be a HOST:PORT that clients can send to", addr)
	}
	return nil
}

// session describes a new session, with random sources of its own.
func (c Config) session() session.Config {
	return session.Config{
		Config: game.Config{
			Terms: wire.Terms{
				Rate: history.Rate{Hz: c.TickRate, Every: c.SnapshotEvery}, MaxPlayers: c.MaxPlayers,
				Seed: randomSeed(), Params: c.Params,
			},
			Secret: randomSeed(), Cores: c.SessionCores,
		},
		Setup:   func(g *game.Game) { c.Setup((*netsys.Game)(g)) },
		Version: c.Version, MaxSpectators: c.MaxSpectators, SpectatorDelay: c.SpectatorDelay, MaxRate: c.MaxRate,
		Rewind: rewind.Limits{Cap: c.RewindCap, Strict: c.RewindStrict},
	}
}

func randomSeed() uint64 {
	var seed [8]byte
	_, _ = rand.Read(seed[:]) // it never fails
	return binary.LittleEndian.Uint64(seed[:])
}
