package browsertest

import (
	"cmp"
	"log/slog"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/examples/arena"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/web/wasm"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server"
)

const arenaMain = "./examples/arena/wasm"

// build does once what each test's server would otherwise look up again.
func build(t *testing.T, main string) server.Web {
	t.Helper()
	built, err := wasm.Build(t.Context(), wasm.Source{Main: main})
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, built.Write(dir))
	return server.Web{Built: os.DirFS(dir)}
}

type body struct{ Transform *components.Transform }

// duel is the arena with its first player at one end of a lane, and the others facing it from the middle.
// It declares nothing more, so the arena's own client fits.
func duel(g *netsys.Game) {
	arena.Setup(g)
	bodies := ecs.NewView[body](g.World())
	g.OnJoin(func(p *netsys.Player) {
		b, _ := bodies.Get(p.Controlled())
		if b.Transform.Position = (geom.Vec3{X: 8, Y: 0.001}); p.ID() == 1 {
			b.Transform.Position.Z = -20
		}
	})
}

// serve fills in the arena, and ports of its own.
func serve(t *testing.T, config server.Config) *server.Server {
	t.Helper()
	if config.Setup == nil {
		config.Setup, config.Web.Page, config.Web.ExplainShots = duel, arena.Page, true
	}
	if config.Version == "" {
		config.Version = arena.Version
	}
	if config.MaxPlayers == 0 {
		config.MaxPlayers = 9
	}
	config.Listen, config.HTTP = cmp.Or(config.Listen, "127.0.0.1:0"), cmp.Or(config.HTTP, "127.0.0.1:0")
	config.Logger = slog.New(slog.DiscardHandler)
	host, err := server.Start(config)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, host.Close()) })
	return host
}

// A bystander is a client on UDP that stands still.
type bystander struct {
	mu     sync.Mutex
	client *client.Client
}

func joinOverUDP(t *testing.T, host *server.Server, name string) *bystander {
	t.Helper()
	return joinAs(t, host, client.Config{Setup: arena.Setup, Version: arena.Version, Name: name})
}

func joinAs(t *testing.T, host *server.Server, config client.Config) *bystander {
	t.Helper()
	c, err := client.Dial(t.Context(), host.URL(), config)
	require.NoError(t, err)
	b := &bystander{client: c}
	var running sync.WaitGroup
	running.Go(func() {
		for t.Context().Err() == nil {
			b.with((*client.Client).Update)
			time.Sleep(15 * time.Millisecond)
		}
	})
	t.Cleanup(func() {
		running.Wait()
		require.NoError(t, c.Close())
	})
	return b
}

func (b *bystander) with(use func(*client.Client)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	use(b.client)
}

// sees reports whether a player is drawn at a place, to the precision of the wire.
func (b *bystander) sees(player netsys.PlayerID, at geom.Vec3) (seen bool) {
	b.with(func(c *client.Client) {
		for e, row := range ecs.NewView[body](c.World()).All() {
			seen = seen || c.Owner(e) == player && row.Transform.Position.Distance(at) < 0.02
		}
	})
	return seen
}

func (b *bystander) isHurt() (hurt bool) {
	b.with(func(c *client.Client) {
		row, ok := ecs.NewView[struct{ Health *components.Health }](c.World()).Get(c.Controlled())
		hurt = ok && row.Health.Points < 100
	})
	return hurt
}

// skipDrawing spares the processor in the cases that are not about playing, since it has to do the work of a
// graphics card.
func (b *tab) skipDrawing() {
	b.prepare("for (const draw of ['clear', 'drawArrays', 'drawArraysInstanced']) WebGL2RenderingContext.prototype[draw] = () => {}")
}

// playArena opens the page, and waits until it has a player.
func (b *tab) playArena(host *server.Server, query string) {
	b.t.Helper()
	b.visit(host.URL() + "/?autojoin&quality=low&panel=1&" + query)
	b.untilPlaying()
	b.run("globalThis.game = arena.game; arena.controls.yaw = 0")
}
