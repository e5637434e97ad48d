package manual

import (
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server"
	"github.com/retick/retick/server/servertest"
)

type Market struct {
	Prices map[string]int
	Days   uint32
	sorted []string `save:"-"` // a cache, which is nil after a restart
}

func TestADeployKeepsTheMarket(t *testing.T) {
	var starts int
	var last Market
	setup := func(g *netsys.Game) {
		market := ecs.NewSingleton[Market](g.World()) // in Setup, so that a resumed session knows it
		g.OnStart(func(netsys.Tick) { market.Set(Market{Prices: map[string]int{"salt": 3}}) })
		g.OnStart(func(netsys.Tick) { starts, market.Get().sorted = starts+1, []string{"salt"} })
		g.AddSystem(netsys.Gameplay, "watch", func(netsys.Tick) { last = *market.Get() })
	}
	dir := t.TempDir()
	for range 2 {
		config := server.Config{Setup: setup, StateDir: dir}
		config.Listen, config.HTTP, config.Logger = "127.0.0.1:0", "127.0.0.1:0", slog.New(slog.DiscardHandler)
		host, err := server.Start(config)
		require.NoError(t, err)
		require.NoError(t, host.Close())
	}
	assert.Equal(t, 1, starts)
	assert.Equal(t, Market{Prices: map[string]int{"salt": 3}}, last)
}

func TestGoldSurvivesADeploy(t *testing.T) {
	build := func(g *netsys.Game) {
		type Hoard struct{ Gold int }
		hoard := ecs.NewSingleton[Hoard](g.World())
		g.OnStart(func(netsys.Tick) { hoard.Set(Hoard{Gold: 7}) })
	}
	s := servertest.New(t, servertest.Config{Setup: func(g *netsys.Game) { build(g) }})
	ann := s.Join(servertest.ClientConfig{Account: "ann"})

	type Hoard struct{ Gems, Gold int }
	build = func(g *netsys.Game) { ecs.NewSingleton[Hoard](g.World()) }
	s.Restart()
	s.RunUntil(5*time.Second, func() bool { return ann.Stats().Reconnects > 0 && ann.Status() == client.Playing })
	assert.Equal(t, &Hoard{Gold: 7}, ecs.NewSingleton[Hoard](s.World()).Get())
}
