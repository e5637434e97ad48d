package servertest_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/state/shots"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

func TestSwingSweepsAVolumeThroughThePast(t *testing.T) {
	for name, c := range map[string]struct {
		distance, aside float32
		outcome         shots.Outcome
	}{
		"wide of the body, within the sweep": {1.5, 0.55, shots.Struck},
		"wide of the sweep":                  {1.5, 0.9, shots.MetNothing},
		"at the end of its reach":            {2.55, 0, shots.Struck},
		"out of reach":                       {2.65, 0, shots.MetNothing},
	} {
		t.Run(name, func(t *testing.T) {
			r := rangeOpen(t, rangeConfig{Rules: netsys.WeaponRules{Range: 2, Radius: 0.3}})
			shooter := r.join(servertest.ClientConfig{FPS: 240, Link: servertest.Link{RTT: 200 * time.Millisecond}})
			target := r.place(rangeAt(-6, 0, -c.distance), geom.Vec3{X: 6})

			shot := shooter.await(shooter.press(func() (geom.Vec3, bool) { return rangeAt(0, 1, -1), shooter.sees(target).X >= c.aside }))
			assert.Zero(t, shot.drawn.Entity, "a ray would miss")
			assert.Equal(t, c.outcome, shot.Outcome)
			assert.Greater(t, r.target(target).Body.Position.X, float32(1.5), "the target has run out of reach")
		})
	}
}

func TestRayEndsAtItsRange(t *testing.T) {
	r := rangeOpen(t, rangeConfig{Rules: netsys.WeaponRules{Range: 20}})
	shooter := r.joinAt(0)
	within, beyond := r.place(rangeAt(0, 0, -20.25), geom.Vec3{}), r.place(rangeAt(0, 0, 20.35), geom.Vec3{})

	assert.Equal(t, shots.Struck, shooter.fireOn(within, rangeEye).Outcome)
	assert.Equal(t, shots.MetNothing, shooter.fireOn(beyond, rangeEye).Outcome)
}
