package manual

import (
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server"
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
