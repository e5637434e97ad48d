package cli

import (
	"context"
	cryptorand "crypto/rand"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"time"

	"github.com/retick/retick/client"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/replica/dial"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/ticket"
)

// maxJoining keeps a large swarm within the server's allowance of handshakes and HTTP connections.
const maxJoining = 64

// A swarm is what the bots of one run share.
type swarm struct {
	server  string
	config  dial.Config
	bot     client.Bot
	frame   time.Duration
	seed    uint64
	joining chan struct{}
	// key is nil if the bots join as guests.
	key *ticket.Key
}

func newSwarm(app App, server string, seed uint64) *swarm {
	setup := func(g *game.Game) { app.Setup((*netsys.Game)(g)) }
	return &swarm{
		server: server, config: dial.Config{Setup: setup, Version: app.Version},
		bot: app.Bot, frame: time.Second / time.Duration(app.botFPS()), seed: seed, joining: make(chan struct{}, maxJoining),
	}
}

// useKeys has the bots issue their own tickets, as a backend would, with the first key if there is one.
func (s *swarm) useKeys(texts []string) error {
	if len(texts) == 0 {
		return nil
	}
	key, err := ticket.ParseKey(texts[0])
	if err != nil {
		return usageError{err}
	}
	s.key = &key
	return nil
}

// play joins as one bot, and plays until the context ends or the connection does. The meter may be nil.
func (s *swarm) play(ctx context.Context, number int, meter *botMeter) error {
	config := s.config
	if meter != nil {
		config.Observe, config.OnQueue, config.Spectate = meter.observe, meter.observeQueue, meter.spectator
	}
	b, err := s.enlist(ctx, number, config)
	if err != nil {
		return err
	}
	defer b.leave()
	frames := time.NewTicker(s.frame)
	defer frames.Stop()
	for ctx.Err() == nil && b.player.Status() != client.Closed {
		<-frames.C
		if err := b.frame(); err != nil {
			return err
		}
		if meter != nil {
			meter.frame(b.conn)
		}
	}
	return b.player.Err()
}

// A bot is a client that has joined, with the game's code that plays it.
type bot struct {
	conn   *dial.Conn
	player *client.Client
	think  func()
}

func (s *swarm) enlist(ctx context.Context, number int, config dial.Config) (_ *bot, err error) {
	b := &bot{think: func() {}}
	defer func() {
		if err != nil && b.conn != nil {
			b.leave()
		}
	}()
	defer containBot(&err)
	seeds := rand.NewPCG(s.seed, uint64(number))
	config.Name, config.Seed = fmt.Sprintf("Bot %d", number+1), seeds.Uint64()
	if b.conn, err = s.join(ctx, config); err != nil {
		return nil, err
	}
	if b.player = (*client.Client)(b.conn.Client); s.bot != nil && !config.Spectate {
		b.think = s.bot(b.player, seeds.Uint64())
	}
	return b, nil
}

// frame fails only if the game panics.
func (b *bot) frame() (err error) {
	defer containBot(&err)
	b.think()
	b.player.Update()
	return nil
}

func (b *bot) leave() { _ = b.conn.Close() }

func (s *swarm) join(ctx context.Context, config dial.Config) (_ *dial.Conn, err error) {
	s.joining <- struct{}{}
	defer func() { <-s.joining }()
	if s.key == nil {
		return dial.Dial(ctx, s.server, config)
	}
	if config.Addr == "" {
		if config.Addr, err = dial.Address(ctx, s.server); err != nil {
			return nil, err
		}
	}
	issued, err := ticket.Issue(*s.key, config.Addr, ticket.Claims{
		Account: "bot-" + cryptorand.Text(), Session: config.Session, Spectator: config.Spectate, Data: config.Name,
	})
	if err != nil {
		return nil, err
	}
	return dial.WithTicket(ctx, issued.Token, issued.Secret, config)
}

// containBot turns a panic into the bot's error, so that it cannot take down a server in the same process.
func containBot(err *error) {
	switch cause := recover().(type) {
	case nil:
	case game.Mistake:
		*err = cause
	default:
		*err = fmt.Errorf("panic: %v\n\n%s", cause, debug.Stack())
	}
}
