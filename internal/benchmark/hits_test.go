package benchmark

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/replica"
	"github.com/retick/retick/internal/transport/netsim"
	"github.com/retick/retick/netsys"
)

type hitFigures struct {
	scored, clamped                              int
	unscored                                     UnscoredShots
	agreement, confirmed, withoutRewind, applied float64
}

func refuse(gun *netsys.Weapon, s netsys.Step) { gun.Refuse(s, geom.Vec3{}, geom.Vec3{Z: -1}, "") }

func teleport(g *netsys.Game, target *netsys.Player) { g.Teleport(target.Controlled()) }

func respawn(g *netsys.Game, target *netsys.Player) {
	bodies, old := ecs.NewView[shootable](g.World()), target.Controlled()
	e, is := bodies.Spawn()
	was, _ := bodies.Get(old)
	*is.Body, *is.Hitboxes = *was.Body, *was.Hitboxes
	g.World().Despawn(old)
	target.Control(e)
}

// kill takes the target's hitboxes away until the next tick.
func kill(g *netsys.Game, target *netsys.Player) {
	ecs.NewComponent[components.Hitboxes](g.World()).Set(target.Controlled(), components.Hitboxes{})
}

// losing cuts the link for as long as each shot may wait for its input's tick.
func losing(shots ...int) (outages []netsim.Outage) {
	for _, shot := range shots {
		outages = append(outages, netsim.Outage{Start: shotTime(shot) - 5*time.Millisecond, Length: 80 * time.Millisecond})
	}
	return outages
}

func TestEveryShotIsAccountedFor(t *testing.T) {
	for name, c := range map[string]struct {
		gallery
		want hitFigures
	}{
		"a target at rest": {
			gallery{},
			hitFigures{scored: 10, agreement: 1, confirmed: 1, withoutRewind: 1, applied: 1},
		},
		"a running target needs the rewind": {
			gallery{speed: 6},
			hitFigures{scored: 10, agreement: 1, confirmed: 1, applied: 1},
		},
		"with no rewind only the shots at the crate agree": {
			gallery{speed: 6, crate: true, switches: replica.Switches{NoLagCompensation: true}},
			hitFigures{scored: 10, agreement: 0.5},
		},
		"a shot that the game refuses is not applied": {
			gallery{serverStep: refuse},
			hitFigures{scored: 5, unscored: UnscoredShots{RefusedByGame: 5}, agreement: 1, confirmed: 1, withoutRewind: 1, applied: 0.5},
		},
		"a shot that the server's step ignores is not applied": {
			gallery{serverStep: func(*netsys.Weapon, netsys.Step) {}},
			hitFigures{scored: 5, unscored: UnscoredShots{NotFired: 5}, agreement: 1, confirmed: 1, withoutRewind: 1, applied: 0.5},
		},
		"a shot whose input is lost is not applied": {
			gallery{outages: losing(2, 5, 8), switches: replica.Switches{NoRedundancy: true}},
			hitFigures{scored: 7, unscored: UnscoredShots{InputLost: 3}, agreement: 1, confirmed: 1, withoutRewind: 1, applied: 0.7},
		},
		"a shot that is refused as clamped is scored as meeting nothing": {
			gallery{strict: true, weapon: netsys.WeaponRules{Clamped: netsys.RefuseClamped}},
			hitFigures{scored: 10, clamped: 10, withoutRewind: 1},
		},
		"a hit on a target that has teleported is not confirmed": {
			gallery{speed: 6, beforeHit: teleport},
			hitFigures{scored: 10, agreement: 1, confirmed: 0.5, applied: 0.5},
		},
		"a hit on a target that has despawned is not confirmed": {
			gallery{beforeHit: respawn},
			hitFigures{scored: 10, agreement: 1, confirmed: 0.5, withoutRewind: 0.5, applied: 0.5},
		},
		"a hit that kills would have hit with no rewind too": {
			gallery{afterHit: kill},
			hitFigures{scored: 10, agreement: 1, confirmed: 1, withoutRewind: 1, applied: 1},
		},
		"a projectile has no ray": {
			gallery{weapon: netsys.WeaponRules{Speed: 30}, serverStep: refuse},
			hitFigures{unscored: UnscoredShots{Projectile: 5, RefusedByGame: 5}},
		},
		"a shot without a trigger names no frame": {
			gallery{untriggered: true},
			hitFigures{unscored: UnscoredShots{FrameUnknown: 10}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := c.play(t)
			assert.Equal(t, galleryShots, r.ShotsFired)
			assert.Equal(t, r.ShotsScored, r.Shots)
			assert.Equal(t, c.want, hitFigures{
				r.ShotsScored, r.ShotsClamped, r.ShotsUnscored, r.HitAgreement, r.HitsConfirmed, r.HitsConfirmedWithoutRewind, r.HitsApplied,
			})
		})
	}
}

func TestTheArenasShotsAddUpOverABadLink(t *testing.T) {
	match := smallMatch(1)
	match.Players = 16
	r, err := Net(t.Context(), NetConfig{
		Workload: match, Duration: 20 * time.Second, FPS: 30, Switches: replica.Switches{NoRedundancy: true},
		Link: netsim.Config{RTT: 150 * time.Millisecond, Loss: 0.1, Outages: []netsim.Outage{{Start: 8 * time.Second, Length: 2 * time.Second}}},
	})
	require.NoError(t, err)
	u := r.ShotsUnscored
	assert.Equal(t, r.ShotsFired, r.ShotsScored+u.InputLost+u.NotFired+u.RefusedByGame+u.Projectile+u.FrameUnknown)
	assert.Positive(t, min(u.InputLost, u.RefusedByGame, u.Projectile), "%+v", u)
	assert.Less(t, r.HitsApplied, r.HitsConfirmed)
}
