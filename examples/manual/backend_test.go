package manual

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"os"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/cli"
	"github.com/retick/retick/client"
	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/testkit/redistest"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server"
	"github.com/retick/retick/server/servertest"
)

type Purse struct{ Gold int32 }

type Profile struct{ Purse Purse }

type LoadPlayer struct {
	Account string
	Entity  ecs.Entity
}

type SavePlayer struct {
	Account string
	Profile Profile
}

func addProfiles(g *netsys.Game) {
	netsys.ReplicateToOwner[Purse](g)
	purses := ecs.NewComponent[Purse](g.World())
	bodies := ecs.NewView[struct{ Body *components.Transform }](g.World())
	load := netsys.NewCall[LoadPlayer, Profile](g)
	save := netsys.NewCall[SavePlayer, struct{}](g)

	g.OnJoin(func(p *netsys.Player) {
		e, _ := bodies.Spawn()
		p.Control(e)
		load.AskInOrder(p.Account(), LoadPlayer{p.Account(), e})
	})
	g.AddSystem(netsys.Gameplay, "profiles", func(netsys.Tick) {
		for answer := range load.Answers() {
			switch p := g.Owner(answer.Request.Entity); {
			case p == nil: // the player has left meanwhile
			case errors.Is(answer.Err, netsys.ErrNoHandler): // as in a benchmark, whose bots play on with no purse
			case errors.Is(answer.Err, netsys.ErrCallInterrupted): // the server has restarted
				load.AskInOrder(p.Account(), answer.Request)
			case answer.Err != nil:
				p.Kick("your profile could not be loaded; try again")
			default:
				purses.Set(answer.Request.Entity, answer.Value.Purse)
			}
		}
	})

	savePlayer := func(p *netsys.Player) {
		// A player who was never loaded has no purse, and must not overwrite its profile.
		if purse := purses.Get(p.Controlled()); purse != nil {
			save.AskInOrder(p.Account(), SavePlayer{p.Account(), Profile{*purse}})
		}
	}
	g.OnLeave(savePlayer)
	g.OnEnd(func(netsys.EndCause) {
		for p := range g.Players() {
			savePlayer(p)
		}
	})
}

func profileHandlers(db *redis.Client) []netsys.Handler {
	load := func(ctx context.Context, request LoadPlayer) (profile Profile, err error) {
		text, err := db.Get(ctx, "profile:"+request.Account).Bytes()
		if errors.Is(err, redis.Nil) {
			return Profile{Purse{Gold: 100}}, nil // a new player
		} else if err != nil {
			return profile, err
		}
		err = json.Unmarshal(text, &profile)
		return profile, err
	}
	save := func(ctx context.Context, request SavePlayer) (struct{}, error) {
		text, err := json.Marshal(request.Profile)
		if err == nil {
			err = db.Set(ctx, "profile:"+request.Account, text, 0).Err()
		}
		return struct{}{}, err
	}
	return []netsys.Handler{netsys.Handle(load), netsys.Handle(save)}
}

func startWithRedis(ctx context.Context, config server.Config) (*server.Server, error) {
	options, err := redis.ParseURL(os.Getenv("PROFILES_URL"))
	if err != nil {
		return nil, err
	}
	db := redis.NewClient(options)
	if err := db.Ping(ctx).Err(); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	config.Handlers = profileHandlers(db)
	return server.Start(config)
}

func TestAQuickRejoinLoadsWhatWasSaved(t *testing.T) {
	db := redistest.Start(t).Client
	s := servertest.New(t, servertest.Config{Setup: addProfiles, Handlers: profileHandlers(db), CheckDeterminism: true})
	purses := ecs.NewComponent[Purse](s.World())
	join := func() (*servertest.Client, *Purse) {
		c := s.Join(servertest.ClientConfig{Account: "ann"})
		s.RunUntil(5*time.Second, func() bool { return purses.Get(s.Player(c).Controlled()) != nil })
		return c, purses.Get(s.Player(c).Controlled())
	}
	ann, purse := join()
	purse.Gold += 7

	s.SetCallDelay(2 * time.Second)
	require.NoError(t, ann.Close())
	s.RunTicks(3)
	s.SetCallDelay(0)
	_, purse = join()
	assert.EqualValues(t, 107, purse.Gold)

	purse.Gold++
	s.End(netsys.EndedByShutdown)
	assert.JSONEq(t, `{"Purse": {"Gold": 108}}`, db.Get(t.Context(), "profile:ann").Val())
}

func TestALoadIsAskedAgainAfterARestart(t *testing.T) {
	s := servertest.New(t, servertest.Config{Setup: addProfiles, Handlers: profileHandlers(redistest.Start(t).Client)})
	s.SetCallDelay(2 * time.Second)
	ann := s.Join(servertest.ClientConfig{Account: "ann"})
	s.Restart()
	s.Run(5 * time.Second)
	assert.Equal(t, &Purse{Gold: 100}, ecs.NewComponent[Purse](ann.World()).Get(ann.Controlled()))
}

func TestAProfileThatCannotBeLoadedIsNotOverwritten(t *testing.T) {
	db := redistest.Start(t).Client
	require.NoError(t, db.Set(t.Context(), "profile:ann", "damaged", 0).Err())
	s := servertest.New(t, servertest.Config{Setup: addProfiles, Handlers: profileHandlers(db)})
	ann := s.Connect(servertest.ClientConfig{Account: "ann"})
	s.Run(2 * time.Second)
	s.End(netsys.EndedByShutdown)
	assert.ErrorContains(t, ann.Err(), "could not be loaded")
	assert.Equal(t, "damaged", db.Get(t.Context(), "profile:ann").Val())
}

func TestClosingTheServerSavesItsPlayers(t *testing.T) {
	db := redistest.Start(t)
	t.Setenv("PROFILES_URL", db.URL())
	app := cli.App{Setup: addProfiles, Start: startWithRedis}
	host, err := app.Start(t.Context(), server.Config{
		Setup: app.Setup, Listen: "127.0.0.1:0", HTTP: "127.0.0.1:0", Logger: slog.New(slog.DiscardHandler),
	})
	require.NoError(t, err)
	defer func() { _ = host.Close() }()
	c, err := client.Dial(t.Context(), host.URL(), client.Config{Setup: app.Setup})
	require.NoError(t, err)
	defer func() { _ = c.Close() }()
	require.Eventually(t, func() bool {
		c.Update()
		return c.Controlled() != 0 && ecs.NewComponent[Purse](c.World()).Get(c.Controlled()) != nil
	}, 20*time.Second, 5*time.Millisecond)

	require.NoError(t, host.Close())
	assert.Len(t, db.Keys(t.Context(), "profile:*").Val(), 1)
}

func TestPlayersStayWhereThereIsNoBackend(t *testing.T) {
	s := servertest.New(t, servertest.Config{Setup: addProfiles})
	c := s.Join(servertest.ClientConfig{})
	s.Run(time.Second)
	assert.Equal(t, client.Playing, c.Status())
}
