package systems_test

import (
	"fmt"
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
	"github.com/retick/retick/systems"
)

type volley struct {
	Fire bool `net:"trigger"`
}

type gunner struct{ Body *components.Transform }

type shell struct{ Projectile *components.Projectile }

// A battery fires a slow and a fast launcher at once, at a wall 30 m away.
type battery struct {
	*servertest.Server
	gunner  *servertest.Client
	impacts []string
}

func newBattery(t *testing.T) *battery {
	b := &battery{}
	b.Server = servertest.New(t, servertest.Config{Setup: func(g *netsys.Game) {
		g.SetLevel(geom.NewBoxes(block(-5, -5, -31, 5, 5, -30)))
		launchers := []*systems.Launcher{
			systems.NewLauncher(g, 0, netsys.WeaponRules{Name: "slow", Range: 50, Speed: 16}),
			systems.NewLauncher(g, 1, netsys.WeaponRules{Name: "fast", Range: 50, Speed: 32}),
		}
		gunners := ecs.NewView[gunner](g.World())
		g.OnJoin(func(p *netsys.Player) {
			e, _ := gunners.Spawn()
			p.Control(e)
		})
		netsys.Predict(g, func(s netsys.Step, in volley, _ gunner) {
			for _, launcher := range launchers {
				if in.Fire {
					launcher.Fire(s, geom.Vec3{}, geom.Vec3{Z: -1})
				}
			}
		})
		g.AddSystem(netsys.Gameplay, "impacts", func(netsys.Tick) {
			for kind, launcher := range launchers {
				for impact := range launcher.Impacts() {
					b.impacts = append(b.impacts, fmt.Sprintf("kind %d of player %d at %.2f", kind, impact.Shooter.ID(), impact.Hit.Point.Z))
				}
			}
		})
	}})
	b.gunner = b.Join(servertest.ClientConfig{Link: servertest.Link{RTT: 100 * time.Millisecond}})
	b.Run(time.Second)
	client.SetInput(b.gunner.Client, volley{Fire: true})
	client.SetInput(b.gunner.Client, volley{})
	return b
}

func TestEachLauncherFliesItsOwnKind(t *testing.T) {
	b := newBattery(t)

	b.Run(800 * time.Millisecond)
	assert.Equal(t, 2, ecs.NewView[shell](b.gunner.World()).Len())
	assert.Empty(t, b.impacts)
	b.Run(800 * time.Millisecond)
	assert.Equal(t, []string{"kind 1 of player 1 at -30.00"}, b.impacts)
	b.Run(800 * time.Millisecond)
	assert.Equal(t, []string{"kind 1 of player 1 at -30.00", "kind 0 of player 1 at -30.00"}, b.impacts)
	assert.Zero(t, ecs.NewView[shell](b.gunner.World()).Len())
}

func TestProjectilesLeaveWithTheirShooter(t *testing.T) {
	b := newBattery(t)
	b.Run(300 * time.Millisecond)
	require.Equal(t, 2, ecs.NewView[shell](b.World()).Len())

	require.NoError(t, b.gunner.Close())
	b.Run(3 * time.Second)
	assert.Empty(t, b.impacts)
	assert.Zero(t, b.World().Len())
}

func TestLauncherWithNoSpeedIsAMistake(t *testing.T) {
	_, err := game.New(game.Config{Terms: wire.Terms{Rate: history.Rate{Hz: 20, Every: 1}}}, func(g *game.Game) {
		systems.NewLauncher((*netsys.Game)(g), 0, netsys.WeaponRules{Name: "mortar", Range: 50})
	})
	assert.ErrorContains(t, err, `launcher "mortar": its rules need a Speed`)
}
