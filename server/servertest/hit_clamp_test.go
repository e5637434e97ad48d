package servertest_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/state/shots"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

func TestCapBoundsWhatTheConnectionAdds(t *testing.T) {
	for name, c := range map[string]struct {
		config servertest.Config
		rtt    time.Duration
		// limit is the age of a clamped shot, or zero if none is clamped.
		limit time.Duration
	}{
		"default at 200 ms":    {rtt: 200 * time.Millisecond},
		"default at 400 ms":    {rtt: 400 * time.Millisecond, limit: 500 * time.Millisecond},
		"raised at 400 ms":     {config: servertest.Config{RewindCap: 400 * time.Millisecond}, rtt: 400 * time.Millisecond},
		"strict at 20 ms":      {config: servertest.Config{RewindStrict: true}, rtt: 20 * time.Millisecond},
		"strict at 200 ms":     {config: servertest.Config{RewindStrict: true}, rtt: 200 * time.Millisecond, limit: 200 * time.Millisecond},
		"strict with 100 only": {config: servertest.Config{RewindStrict: true, RewindCap: 100 * time.Millisecond}, rtt: 20 * time.Millisecond, limit: 100 * time.Millisecond},
	} {
		t.Run(name, func(t *testing.T) {
			r := rangeOpen(t, rangeConfig{Config: c.config})
			shooter := r.joinAt(c.rtt)
			target := r.zigzag()

			for range 5 {
				shot := shooter.fireOn(target, rangeEye)
				if c.limit == 0 {
					require.Equal(t, shots.Struck, shot.Outcome)
					require.Equal(t, shot.Requested, shot.Used)
					continue
				}
				require.Equal(t, rewind.TooOld, shot.Clamp)
				require.Equal(t, c.limit, shot.age())
				require.Less(t, shot.Requested, shot.Used)
				require.Contains(t, r.report(shot.Record).Reason, "more than this connection is allowed")
			}
			assert.Equal(t, c.limit != 0, r.stats().ShotsClamped == 5)
			assert.Zero(t, r.stats().FalseClaims, "a slow link is not cheating")
		})
	}
}

func TestWeaponDecidesWhatAClampedShotDoes(t *testing.T) {
	for policy, c := range map[netsys.ClampPolicy]struct {
		age     time.Duration
		outcome shots.Outcome
	}{
		netsys.JudgeAtLimit:   {200 * time.Millisecond, shots.Struck},
		netsys.JudgeInPresent: {50 * time.Millisecond, shots.Struck},
		netsys.RefuseClamped:  {200 * time.Millisecond, shots.RefusedAsClamped},
	} {
		r := rangeOpen(t, rangeConfig{Config: servertest.Config{RewindStrict: true}, Rules: netsys.WeaponRules{Clamped: policy}})
		slow, quick := r.joinAt(250*time.Millisecond), r.joinAt(0)
		still, runner := r.place(rangeAt(0, 0, -5), geom.Vec3{}), r.place(rangeAt(5, 0, -20), geom.Vec3{X: 6})
		var told netsys.Moment
		r.onShot = func(shot netsys.Shot) { told = shot.Past.When() }

		shot := slow.fireOn(still, rangeEye)
		assert.Equal(t, c.outcome, shot.Outcome)
		assert.Equal(t, c.age, shot.age())
		assert.Equal(t, netsys.Moment{Requested: shot.Requested, Used: shot.Used, Clamp: netsys.ClampedTooOld}, told)
		assert.Equal(t, c.outcome == shots.Struck, r.target(still).Health.Points < rangeHealth)
		assert.NotEqual(t, shots.Struck, slow.fireOn(runner, rangeEye).Outcome)
		assert.Equal(t, shots.Struck, quick.fireOn(runner, rangeEye).Outcome, "a shot that is not clamped is rewound as ever")
	}
}
