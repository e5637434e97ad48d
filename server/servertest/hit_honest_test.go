package servertest_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

func TestHonestShooterIsNeverCountedAsLying(t *testing.T) {
	for name, link := range map[string]servertest.Link{
		"5% loss":         {RTT: 200 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.05},
		"bursts":          {RTT: 100 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.05, Burst: 3},
		"long bursts":     {RTT: 100 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.2, Burst: 8},
		"20% loss":        {RTT: 20 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.2, UpShare: 0.8},
		"out of order":    {RTT: 150 * time.Millisecond, Jitter: 40 * time.Millisecond, Loss: 0.05, Reorder: 0.2, Duplicate: 0.1},
		"beyond the cap":  {RTT: 500 * time.Millisecond, Jitter: 30 * time.Millisecond, Loss: 0.1, UpShare: 0.2},
		"nothing to lose": {},
	} {
		t.Run(name, func(t *testing.T) {
			r := rangeOpen(t, rangeConfig{})
			r.zigzag()
			for _, fps := range []int{17, 60, 144} {
				c := r.join(servertest.ClientConfig{FPS: fps, Link: link})
				frames := 0
				c.OnFrame(func() {
					frames++
					client.SetInput(c.Client.Client, rangeInput{Fire: uint8(frames / 5 % 2), Aim: geom.Vec3{Z: -1}, Strafe: int8(1 - frames/fps%2*2)})
				})
			}
			r.Run(time.Duration(rangeRounds(60)) * time.Second)

			require.Greater(t, r.stats().Shots, uint64(300))
			assert.Zero(t, r.stats().FalseClaims)
			assert.Zero(t, r.stats().FalseOrigins)
		})
	}
}

func TestShotsApplyInTheOrderFiredHoweverTheyArrive(t *testing.T) {
	r := rangeOpen(t, rangeConfig{})
	c := r.join(servertest.ClientConfig{Link: servertest.Link{RTT: 100 * time.Millisecond, Jitter: 30 * time.Millisecond, Loss: 0.1, Reorder: 0.4, Duplicate: 0.3}})
	c.OnFrame(func() { client.SetInput(c.Client.Client, rangeInput{Fire: 1, Aim: geom.Vec3{Z: -1}}) })
	r.Run(5 * time.Second)

	records := r.records()
	require.Greater(t, len(records), 90)
	for i := 1; i < len(records); i++ {
		require.Equal(t, records[i-1].Input+1, records[i].Input)
		require.GreaterOrEqual(t, records[i].Used, records[i-1].Used)
	}
}

func TestShotThatCrossesATeleportStartsAtTheNewPlaceAndIsNotTakenForCheating(t *testing.T) {
	r := rangeOpen(t, rangeConfig{})
	shooter := r.joinAt(200 * time.Millisecond)
	r.Do(func(netsys.Tick) {
		r.gunner(shooter).Body.Position.X = 30
		r.Game().Teleport(shooter.Controlled())
	})

	shot := shooter.fireAt(rangeAt(0, 1, -10))
	assert.Equal(t, rangeAt(30, 1, 0), shot.Path.From)
	assert.Contains(t, r.report(shot.Record).Reason, "which a correction or a slow frame explains")
	assert.Zero(t, r.stats().FalseOrigins)
}

func TestPushedShooterFiresFromWhereItSawItself(t *testing.T) {
	r := rangeOpen(t, rangeConfig{})
	shooter := r.joinAt(200 * time.Millisecond)
	r.script = func(netsys.Tick) { r.gunner(shooter).Body.Position.Z += 0.2 }

	for range 5 {
		shot := shooter.fireAt(rangeAt(0, 1, -10))
		assert.Equal(t, shot.eye, shot.Path.From)
	}
}

func TestHitchesAndOutagesAreNotTakenForCheating(t *testing.T) {
	for name, trouble := range map[string]func(*rangeRig, *rangeShooter, time.Duration){
		"the client stalls": func(_ *rangeRig, c *rangeShooter, d time.Duration) { c.Stall(d) },
		"the link is down":  func(_ *rangeRig, c *rangeShooter, d time.Duration) { c.Outage(d) },
		"the server stalls": func(r *rangeRig, _ *rangeShooter, d time.Duration) { r.Stall(d) },
		"the route slows": func(_ *rangeRig, c *rangeShooter, d time.Duration) {
			c.SetLink(servertest.Link{RTT: 80*time.Millisecond + d/5})
		},
	} {
		for _, length := range []time.Duration{90 * time.Millisecond, 300 * time.Millisecond, 900 * time.Millisecond, 3 * time.Second} {
			t.Run(fmt.Sprint(name, " for ", length), func(t *testing.T) {
				r := rangeOpen(t, rangeConfig{})
				c := r.joinAt(80 * time.Millisecond)
				c.OnFrame(func() { client.SetInput(c.Client.Client, rangeInput{Fire: 1, Aim: geom.Vec3{Z: -1}, Strafe: 1}) })
				r.Run(time.Second)

				trouble(r, c, length)
				r.Run(length + 4*time.Second)
				assert.Zero(t, r.stats().FalseClaims)
				assert.Zero(t, r.stats().FalseOrigins)
			})
		}
	}
}
