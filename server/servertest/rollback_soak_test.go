package servertest_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/testkit/sim"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

// TestSoakWithSharedPrediction is the soak for the rink. Entities come and go, change their kind, their driver and their
// parent, while the links misbehave. In the end every picture must be the server's world, and every cue must add up.
func TestSoakWithSharedPrediction(t *testing.T) {
	forEachSeed(t, nil, func(t *testing.T, seed uint64) *servertest.Server {
		s := newRinkSoak(t, seed)
		s.run()
		return s.Server
	})
}

type rinkSoak struct {
	*rink
	chance
	rate    history.Rate
	players []*servertest.Client
	// whooshes is what each player has played, less what it has cancelled.
	whooshes map[*servertest.Client]int
	calm     bool
}

func newRinkSoak(t *testing.T, seed uint64) *rinkSoak {
	s := &rinkSoak{chance: chance{rand.New(rand.NewPCG(seed, 1))}, rate: soakRate(seed), whooshes: map[*servertest.Client]int{}}
	settings := []netsys.Sync{{}, {InputDelay: 50 * ms}, {MaxInputDelay: 100 * ms, Smoothing: 300 * ms}, {MaxPrediction: 80 * ms}}[seed%4]
	s.rink = newRink(t, servertest.Config{Seed: seed, TickRate: s.rate.Hz, SnapshotEvery: s.rate.Every, Setup: func(g *netsys.Game) {
		g.SetSync(settings)
		g.SetRelevance(netsys.Relevance{Radius: 1e6})
	}}, servertest.Link{}, func(c *sim.Config) { c.Session.Start = history.Tick(seed % 2 * (math.MaxUint32 - 200)) })
	return s
}

func (s *rinkSoak) run() {
	for range 4 {
		s.arrive()
	}
	for range 300 {
		s.Run(s.upTo(200 * ms))
		s.change()
		if s.random.IntN(8) == 0 {
			s.disturb()
		}
	}
	s.calm = true
	for _, e := range s.all() {
		strip[components.Attachment](s.World(), e)
	}
	for _, c := range s.players {
		c.SetLink(servertest.Link{RTT: 50 * ms})
	}
	s.Run(10*time.Second + 10*s.rate.Interval())
	for i, e := range s.all() {
		part[discBody](s.World(), e).At = geom.Vec2{X: 3 * float32(i)}
		s.push(e, 0, 0)
	}
	s.Run(4*time.Second + 10*s.rate.Interval())

	dashes := 0
	for _, c := range s.players {
		require.Equal(s.t, client.Playing, c.Status())
		s.requireSameDiscs(c)
		require.Equal(s.t, s.World().Len(), c.World().Len())
		dashes = max(dashes, s.whooshes[c])
	}
	for _, c := range s.players {
		require.Equal(s.t, dashes, s.whooshes[c])
	}
}

func (s *rinkSoak) all() (list []ecs.Entity) {
	for e := range ecs.NewView[struct{ Body *discBody }](s.World()).All() {
		list = append(list, e)
	}
	return list
}

func (s *rinkSoak) arrive() {
	c := s.Join(servertest.ClientConfig{Link: servertest.Link{RTT: s.upTo(300 * ms)}, FPS: []int{15, 30, 60, 144}[s.random.IntN(4)]})
	s.players = append(s.players, c)
	listed, bodies := map[ecs.Entity]bool{}, ecs.NewView[struct{ Body *discBody }](c.World())
	watch(c, func() bool {
		for e := range c.Vanished() {
			delete(listed, e)
		}
		for e := range c.Appeared() {
			listed[e] = true
		}
		if len(listed) != c.World().Len() {
			s.t.Fatalf("player %d was told of %d entities and has %d", c.Player(), len(listed), c.World().Len())
		}
		for e, b := range bodies.All() {
			if !(b.Body.At.Length() < 1e5) {
				s.t.Fatalf("player %d draws entity %v at %v", c.Player(), e, b.Body.At)
			}
		}
		for range client.Cues[whoosh](c.Client) {
			s.whooshes[c]++
		}
		for range client.CancelledCues[whoosh](c.Client) {
			s.whooshes[c]--
		}
		if s.calm {
			client.SetInput(c.Client, pedals{})
		} else if s.random.IntN(10) == 0 {
			client.SetInput(c.Client, pedals{X: int8(s.random.IntN(3) - 1), Y: int8(s.random.IntN(3) - 1), Dash: s.random.IntN(2) == 0})
		}
		return true
	})
}

func (s *rinkSoak) disturb() {
	switch c := s.players[s.random.IntN(len(s.players))]; s.random.IntN(6) {
	case 0, 1:
		c.SetLink(s.someLink())
	case 2:
		c.Outage(s.pause() / 2)
	case 3:
		c.Stall(s.pause() / 2)
	case 4:
		s.Stall(s.pause() / 2)
	default:
		c.ChangeAddress()
	}
}

func (s *rinkSoak) change() {
	w, all := s.World(), s.all()
	for range 16 - min(len(all), 16) {
		at := s.somewhere(12)
		s.push([]func(*rink, float32, float32) ecs.Entity{put[ball], put[puck], put[pillar], (*rink).park}[s.random.IntN(4)](s.rink, at.X, at.Z), at.Z, 0)
	}
	all = s.all()
	slices.Sort(all)
	e, other := all[s.random.IntN(len(all))], all[s.random.IntN(len(all))]
	switch at := s.somewhere(12); s.random.IntN(10) {
	case 0:
		w.Despawn(e)
	case 1:
		give(w, e, components.Attachment{Parent: other, Offset: at, Turns: at.X > 0})
	case 2:
		strip[components.Attachment](w, e)
		strip[ball](w, other)
	case 3:
		give(w, e, ball{})
	case 4, 5:
		give(w, e, engine{})
		s.Player(s.players[s.random.IntN(len(s.players))]).Control(e)
	case 6:
		s.Game().SetOwner(e, nil)
	case 7:
		s.push(e, at.X, at.Z)
	default:
		part[discBody](w, e).At = geom.Vec2{X: at.X, Y: at.Z}
		s.Game().Teleport(e)
	}
}
