package servertest_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/examples/arena"
	coins "github.com/retick/retick/examples/coins/game"
	football "github.com/retick/retick/examples/football/game"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/replica/driver"
	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/state/codec"
	"github.com/retick/retick/internal/testkit/sim"
	"github.com/retick/retick/internal/tick"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

func saving(c *sim.Config) { c.Session.Saved = true }

func save(t testing.TB, s *servertest.Server) []byte {
	stream, err := s.Sim().Save()
	require.NoError(t, err)
	return stream
}

func resumed(s *servertest.Server, config session.Config, stream []byte) (*session.Session, error) {
	return session.Resume(config, s.Sim().Gate, s.Now, codec.NewReader(stream))
}

// crash puts a saved session in the place of the running one, after a time in which nothing answers.
func crash(t *testing.T, s *servertest.Server, stream []byte, down time.Duration, setup func(*netsys.Game)) {
	s.Stall(down + time.Millisecond)
	s.Run(down)
	for _, c := range s.Sim().Clients {
		driver.Drain(c.Link.Up, s.Now(), func(time.Duration, []byte) {})
	}
	config := s.Sim().Session.Config()
	if setup != nil {
		config.Setup = func(g *game.Game) { setup((*netsys.Game)(g)) }
	}
	var err error
	s.Sim().Session, err = resumed(s, config, stream)
	require.NoError(t, err)
}

func (m *meadow) crash(t *testing.T, stream []byte, down time.Duration) {
	crash(t, m.Server, stream, down, func(g *netsys.Game) { declareMeadow(g, m) })
	m.hooks = nil
}

func TestAResumedGameGoesOnAsTheOriginalWould(t *testing.T) {
	for name, g := range map[string]struct {
		setup func(*netsys.Game)
		bot   client.Bot
	}{"arena": {arena.Setup, arena.Bot}, "football": {football.Setup, football.Bot}} {
		t.Run(name, func(t *testing.T) {
			s := servertest.NewAdjusted(t, servertest.Config{Setup: g.setup}, saving)
			var clients []*servertest.Client
			for range 4 {
				clients = append(clients, s.Join(servertest.ClientConfig{Bot: g.bot, Link: servertest.Link{RTT: 60 * ms, Loss: 0.05}}))
			}
			require.NoError(t, clients[1].Close())
			s.Run(8 * time.Second)
			stream, original := save(t, s), s.Sim().Session
			crash(t, s, stream, time.Second, nil)
			s.Run(4 * time.Second)
			for i, c := range slices.Delete(clients, 1, 2) {
				assert.Equal(t, client.Playing, c.Status(), "%v", c.Err())
				assert.EqualValues(t, []int{1, 3, 4}[i], c.Player())
			}

			twin, err := resumed(s, original.Config(), stream)
			require.NoError(t, err)
			for range 100 {
				for _, p := range []*tick.Pipeline{original.Pipeline(), twin.Pipeline()} {
					p.Advance(&game.Turn{})
				}
				want, got := original.Game().State().Checksum(), twin.Game().State().Checksum()
				require.Equal(t, []uint64{want.World, want.Marks, want.Players}, []uint64{got.World, got.Marks, got.Players})
			}
		})
	}
}

func TestATestCanRestartItsServer(t *testing.T) {
	type purse struct {
		Coins []uint8 `net:"max=9"`
	}
	var interrupted error
	handled := 0
	setup := func(g *netsys.Game) {
		netsys.ReplicateToOwner[purse](g)
		purses, loads := ecs.NewView[struct{ Purse *purse }](g.World()), netsys.NewCall[lookUp, int](g)
		g.OnJoin(func(p *netsys.Player) {
			e, _ := purses.Spawn()
			p.Control(e)
			loads.Ask(lookUp{})
		})
		g.AddSystem(netsys.Gameplay, "answers", func(netsys.Tick) {
			for answer := range loads.Answers() {
				interrupted = answer.Err
			}
		})
	}
	load := netsys.Handle(func(context.Context, lookUp) (int, error) {
		handled++
		return 0, nil
	})
	s := servertest.New(t, servertest.Config{Setup: setup, Handlers: []netsys.Handler{load}})
	s.SetCallDelay(4 * time.Second)
	c := s.Join(servertest.ClientConfig{Link: roughLink})
	s.Run(time.Second)
	own, before := c.Controlled(), s.World()
	part[purse](before, own).Coins = []uint8{3, 5}

	s.Restart()
	s.Run(3 * time.Second)
	assert.NotSame(t, before, s.World())
	assert.Equal(t, client.Playing, c.Status())
	assert.Equal(t, own, c.Controlled())
	assert.Equal(t, []uint8{3, 5}, part[purse](c.World(), own).Coins)
	assert.ErrorIs(t, interrupted, netsys.ErrCallInterrupted)
	assert.Equal(t, 1, handled, "a server lets its handlers finish before it exits")
}

func TestAKickReachesAPlayerWhoHasYetToComeBack(t *testing.T) {
	m := newMeadow(t, servertest.Config{})
	c := m.enter(servertest.Link{RTT: 200 * ms})
	m.Restart()
	m.Restart()
	m.RunTicks(1)
	m.Kick(c, "banned meanwhile")
	m.Run(5 * time.Second)
	requireRefusal(t, c, client.Kicked, "banned meanwhile")
}

func TestAClientIsLostAndNotConnectingInEveryRestart(t *testing.T) {
	for _, mode := range []netsys.SyncMode{netsys.Interpolation, netsys.SharedPrediction, netsys.Rollback, netsys.Lockstep} {
		s := servertest.New(t, servertest.Config{Setup: func(g *netsys.Game) {
			coins.Setup(g)
			g.SetSync(netsys.Sync{Mode: mode})
		}})
		c := s.Join(servertest.ClientConfig{Link: servertest.Link{RTT: 100 * ms}})
		seen := []client.Status{c.Status()}
		for range 2 {
			s.Restart()
			for range 500 {
				s.Run(10 * ms)
				seen = append(seen, c.Status())
			}
		}
		assert.Equal(t, []client.Status{client.Playing, client.Lost, client.Playing, client.Lost, client.Playing}, slices.Compact(seen), "mode %d", mode)
	}
}

func TestAClientFollowsItsSessionBackInTime(t *testing.T) {
	m := newMeadow(t, servertest.Config{}, saving)
	c := m.enter(servertest.Link{RTT: 100 * ms, Loss: 0.05})
	kept, revived := m.place(geom.Vec3{X: 1}, 1), m.place(geom.Vec3{X: 2}, 2)
	m.Do(func(netsys.Tick) { m.notices.Broadcast(notice{Serial: 1}) })
	m.Run(time.Second)
	stream, own := save(t, m.Server), c.Controlled()

	undone := m.place(geom.Vec3{X: 3}, 3)
	m.World().Despawn(revived)
	part[label](m.World(), kept).Number = 9
	client.SetInput(c.Client, stick{DX: 1})
	m.Run(5 * time.Second)
	client.SetInput(c.Client, stick{})
	m.Run(time.Second)
	type sprite struct{}
	give(c.World(), kept, sprite{})
	var appeared, vanished []ecs.Entity
	var heard []notice
	c.OnFrame(func() {
		heard = slices.AppendSeq(heard, client.Events[notice](c.Client))
		require.NotEqual(t, client.Connecting, c.Status())
		require.Equal(t, own, c.Controlled())
		appeared, vanished = slices.AppendSeq(appeared, c.Appeared()), slices.AppendSeq(vanished, c.Vanished())
	})

	m.crash(t, stream, time.Minute)
	assert.Equal(t, client.Lost, c.Status())
	m.Run(4 * time.Second)
	m.requireSameWorld(c)
	assert.Equal(t, []string{"disconnect 1", "reconnect 1"}, m.hooks)
	assert.Equal(t, []ecs.Entity{revived}, appeared)
	assert.Equal(t, []ecs.Entity{undone}, vanished)
	assert.NotNil(t, part[sprite](c.World(), kept))
	assert.EqualValues(t, 1, c.Stats().Reconnects)

	client.SetInput(c.Client, stick{DZ: 1})
	m.notices.Broadcast(notice{Serial: 2})
	m.Run(time.Second)
	assert.Equal(t, []notice{{Serial: 2}}, heard)
	assert.Positive(t, spot(m.World(), own).Z)
}

func TestSharedPredictionGoesOnAfterARestart(t *testing.T) {
	r := newRink(t, servertest.Config{}, servertest.Link{RTT: 100 * ms}, saving)
	c := r.drive(0, 0)
	stream := save(t, r.Server)
	undone := put[ball](r, 5, 0)
	r.Run(3 * time.Second)
	crash(t, r.Server, stream, time.Second, nil)
	r.Run(4 * time.Second)
	corrections := c.Stats().Corrections
	client.SetInput(c.Client, pedals{X: 1})
	r.Run(2 * time.Second)
	assert.False(t, c.World().Alive(undone))
	assert.Greater(t, part[discBody](c.World(), c.Controlled()).At.X, float32(10))
	assert.Equal(t, corrections, c.Stats().Corrections, "it must not bump into the ball that never was")
}

func TestResumedPlayersGetTheUsualTimeAndIdsGoOn(t *testing.T) {
	starts := 0
	setup := func(g *netsys.Game) {
		declareMeadow(g, nil)
		g.OnStart(func(netsys.Tick) { starts++ })
	}
	s := servertest.NewAdjusted(t, servertest.Config{Setup: setup, MaxPlayers: 1}, saving)
	s.Join(servertest.ClientConfig{}).Crash()
	crash(t, s, save(t, s), time.Minute, nil)
	s.Run(session.DefaultFreeze - time.Second)
	assert.Equal(t, []session.PlayerInfo{{Player: 1, Account: "player-1"}}, s.Sim().Session.Roster())
	late := s.Connect(servertest.ClientConfig{})
	s.Run(2 * time.Second)
	requireRefusal(t, late, client.Full, "its 1 player")
	assert.EqualValues(t, 2, s.Join(servertest.ClientConfig{}).Player())
	assert.Equal(t, 1, starts)
}

func TestWhoJoinedAfterTheSaveIsToldSo(t *testing.T) {
	m := newMeadow(t, servertest.Config{}, saving)
	stream := save(t, m.Server)
	c := m.enter(servertest.Link{})
	m.crash(t, stream, time.Second)
	m.Run(3 * time.Second)
	requireRefusal(t, c, client.TimedOut, "joined after its last save")
}

func TestAClientOfAnEarlierSchemaIsOutdated(t *testing.T) {
	m := newMeadow(t, servertest.Config{}, saving)
	c := m.enter(servertest.Link{})
	crash(t, m.Server, save(t, m.Server), time.Second, func(g *netsys.Game) {
		declareMeadow(g, nil)
		netsys.Replicate[engine](g)
	})
	m.Run(3 * time.Second)
	requireRefusal(t, c, client.Outdated, "schema")
	assert.Equal(t, 1, m.counts().Players, "the slot waits for the new build of the client")
}

func FuzzResume(f *testing.F) {
	m := newMeadow(f, servertest.Config{})
	m.enter(servertest.Link{})
	m.launch(geom.Vec3{}, geom.Vec3{X: 1})
	f.Add(save(f, m.Server))
	f.Fuzz(func(t *testing.T, stream []byte) {
		if s, err := resumed(m.Server, m.Sim().Session.Config(), stream); err == nil {
			before := s.Game().Now()
			s.Tick(s.Deadline(), m.Sim().Sent())
			require.Equal(t, before+1, s.Game().Now())
		}
	})
}

func BenchmarkSaveOf50000Entities(b *testing.B) {
	m := newMeadow(b, servertest.Config{})
	for i := range 50_000 {
		m.Game().SetTeam(m.launch(geom.Vec3{X: float32(i)}, geom.Vec3{}), 1)
	}
	m.RunTicks(1)
	var saved session.Saved
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			m.Sim().Session.Save(&session.Saved{})
		}
	})
	b.Run("on the tick", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			m.Sim().Session.Save(&saved)
		}
	})
	b.Run("off the tick", func(b *testing.B) {
		for b.Loop() {
			save(b, m.Server)
		}
	})
	type bag struct{ Items []uint16 }
	for e := range m.stones.All() {
		give(m.World(), e, bag{make([]uint16, 8)})
	}
	b.Run("on the tick, each with a slice", func(b *testing.B) {
		for b.Loop() {
			m.Sim().Session.Save(&saved)
		}
	})
}
