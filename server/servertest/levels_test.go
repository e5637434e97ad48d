package servertest_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

func setUpError(setup func(*netsys.Game)) error {
	terms := wire.Terms{Rate: history.Rate{Hz: 20, Every: 1}, MaxPlayers: 8}
	_, err := game.New(game.Config{Terms: terms}, func(g *game.Game) { setup((*netsys.Game)(g)) })
	return err
}

type (
	// A souvenir belongs to the level at whose height it lies, and a mural says that in each of its bytes.
	souvenir struct{ Wobble uint32 }
	mural    struct {
		Paint []byte `net:"max=8000"`
	}
	stroll  struct{ East bool }
	tourist struct{ Body *components.Transform }
)

// Each level lies at its own height, and has a wall a little farther east than the last.
var tourHeights = map[string]float32{"cellar": 0, "attic": 100}

// declareTour has levels with more entities than a packet holds.
func declareTour(g *netsys.Game) {
	for _, name := range []string{"cellar", "attic"} {
		g.AddLevel(name, geom.NewBoxes(geom.BoxAround(geom.Vec3{X: 3 + tourHeights[name]/50}, geom.Vec3{X: 0.5, Y: 500, Z: 500})))
	}
	netsys.Replicate[components.Transform](g)
	netsys.Replicate[souvenir](g)
	netsys.Replicate[mural](g)
	g.SetRelevance(netsys.Relevance{Radius: 1000})
	netsys.Predict(g, func(s netsys.Step, in stroll, e tourist) {
		step := geom.Vec3{X: 0.25}
		if _, blocked := s.Level.Sweep(e.Body.Position, step, geom.Vec3{X: 0.1}); in.East && !blocked {
			e.Body.Position = e.Body.Position.Add(step)
		}
	})
	tourists, wall := ecs.NewView[tourist](g.World()), ecs.NewSingleton[mural](g.World())
	souvenirs := ecs.NewView[struct {
		Body     *components.Transform
		Souvenir *souvenir
	}](g.World())
	g.OnJoin(func(p *netsys.Player) {
		e, row := tourists.Spawn()
		row.Body.Position.Y = tourHeights[g.LevelName()]
		p.Control(e)
	})
	g.OnLevel(func(name string) {
		souvenirs.DespawnAll()
		for _, row := range tourists.All() {
			row.Body.Position = geom.Vec3{Y: tourHeights[name]}
		}
		for i := range 400 + int(tourHeights[name]) {
			_, row := souvenirs.Spawn()
			row.Body.Position, row.Souvenir.Wobble = geom.Vec3{X: float32(i) / 7, Y: tourHeights[name]}, uint32(i)*2654435761
		}
		wall.Set(mural{append(randomBytes(uint64(len(name)), 7999), byte(tourHeights[name]))})
	})
}

// watchLevels fails on a frame with anything of another level, and returns the levels that were shown.
func watchLevels(t *testing.T, c *servertest.Client) *[]string {
	var shown []string
	c.OnFrame(func() {
		shown = slices.Compact(append(shown, c.LevelName()))
		height, count := tourHeights[c.LevelName()], 0
		for e, row := range ecs.NewView[tourist](c.World()).All() {
			count++
			require.InDelta(t, height, row.Body.Position.Y, 0.01, "%v in the %s", e, c.LevelName())
		}
		wall := ecs.NewSingleton[mural](c.World()).Get()
		if wall != nil {
			require.EqualValues(t, height, wall.Paint[7999])
		}
		hit, _ := c.Level().Sweep(geom.Vec3{}, geom.Vec3{X: 10}, geom.Vec3{})
		require.InDelta(t, 2.5+height/50, 10*hit.Fraction, 0.01)
		if c.Arrived() {
			require.NotNil(t, wall)
			require.Greater(t, count, 400+int(height))
		}
	})
	return &shown
}

func TestNoFrameShowsTwoLevels(t *testing.T) {
	for seed := range uint64(4) {
		s := servertest.New(t, servertest.Config{Setup: declareTour, Seed: seed + 1, SpectatorDelay: 300 * time.Millisecond})
		var clients []*servertest.Client
		var shown []*[]string
		for i, link := range []servertest.Link{{}, {RTT: 100 * time.Millisecond, Loss: 0.05}, {RTT: 200 * time.Millisecond, Jitter: 30 * time.Millisecond, Loss: 0.2}, {Loss: 0.1}} {
			clients = append(clients, s.Join(servertest.ClientConfig{Link: link, Spectate: i == 3, FPS: 30}))
			shown = append(shown, watchLevels(t, clients[i]))
			client.SetInput(clients[i].Client, stroll{East: true})
		}
		for _, name := range []string{"attic", "cellar", "attic"} {
			s.Do(func(netsys.Tick) { s.Game().ChangeLevel(name, time.Second) })
			s.Run(time.Duration(1500+seed*1000) * time.Millisecond)
		}
		s.Run(5 * time.Second)
		for i, c := range clients {
			assert.Equal(t, []string{"cellar", "attic", "cellar", "attic"}, *shown[i])
			assert.True(t, c.Arrived())
			assert.Zero(t, c.Stats().Reconnects+c.Stats().UnexplainedCorrections)
		}
		own := ecs.NewComponent[components.Transform](clients[1].World()).Get(clients[1].Controlled())
		assert.InDelta(t, 4.25, own.Position.X, 0.01, "it walks up to the attic's wall")
	}
}

func TestALevelWaitsForThoseWhoLoadButNotForEver(t *testing.T) {
	for name, c := range map[string]struct{ loads, begins time.Duration }{
		"at once": {0, 250 * time.Millisecond}, "loading": {2 * time.Second, 2200 * time.Millisecond}, "stuck": {time.Hour, 5 * time.Second},
	} {
		s := servertest.New(t, servertest.Config{Setup: declareTour, CheckDeterminism: true})
		quick, slow := s.Join(servertest.ClientConfig{}), s.Join(servertest.ClientConfig{Link: servertest.Link{RTT: 100 * time.Millisecond}})
		s.Run(time.Second)
		began := s.Now()
		slow.OnFrame(func() { slow.SetLoading(slow.NextLevel() == "attic" && s.Now()-began < c.loads) })
		s.Do(func(netsys.Tick) { s.Game().ChangeLevel("attic", 5*time.Second) })
		s.RunUntil(time.Minute, func() bool { return s.Game().LevelName() == "attic" })
		assert.InDelta(t, c.begins.Seconds(), (s.Now() - began).Seconds(), 0.15, name)
		assert.Equal(t, "attic", quick.NextLevel())
		s.Run(100 * time.Millisecond)
		assert.Equal(t, []string{"attic", "attic", ""}, []string{quick.LevelName(), slow.LevelName(), quick.NextLevel()})
		assert.False(t, quick.Arrived())
	}
}

func TestOnStartChoosesTheFirstLevel(t *testing.T) {
	var begun []string
	s := servertest.New(t, servertest.Config{Params: map[string]string{"map": "attic"}, Setup: func(g *netsys.Game) {
		declareTour(g)
		g.OnStart(func(netsys.Tick) { g.ChangeLevel(g.Param("map"), time.Minute) })
		g.OnLevel(func(name string) { begun = append(begun, fmt.Sprint(name, g.Now().Number)) })
	}})
	assert.Equal(t, "attic", s.Join(servertest.ClientConfig{}).LevelName())
	assert.Equal(t, []string{"attic1"}, begun)
}

func TestMistakesWithLevelsAreNamed(t *testing.T) {
	for message, mistake := range map[string]func(*netsys.Game){
		"use only one of them":                  func(g *netsys.Game) { g.SetLevel(nil) },
		`the name "attic" is empty, taken`:      func(g *netsys.Game) { g.AddLevel("attic", nil) },
		"to choose the first level, call it in": func(g *netsys.Game) { g.ChangeLevel("attic", 0) },
	} {
		assert.ErrorContains(t, setUpError(func(g *netsys.Game) {
			declareTour(g)
			mistake(g)
		}), message)
	}
	assert.ErrorContains(t, setUpError(func(g *netsys.Game) { g.OnLevel(func(string) {}) }), "OnLevel would never run")
}

func TestAClientWithOtherLevelsIsOutdated(t *testing.T) {
	s := servertest.New(t, servertest.Config{Setup: declareTour})
	c := s.Connect(servertest.ClientConfig{Setup: func(g *netsys.Game) {
		declareTour(g)
		g.AddLevel("roof", nil)
	}})
	s.Run(time.Second)
	assert.ErrorContains(t, c.Err(), "levels or modes")
}

func TestASaveNamesALevelThatIsGone(t *testing.T) {
	s := servertest.NewAdjusted(t, servertest.Config{Setup: func(g *netsys.Game) { g.AddLevel("cellar", nil) }}, saving)
	s.RunTicks(1)
	config := s.Sim().Session.Config()
	config.Setup = func(g *game.Game) { g.Rules().AddLevel("attic", nil) }
	_, err := resumed(s, config, save(t, s))
	assert.ErrorContains(t, err, `it needs the level "cellar", which this build does not declare`)
}
