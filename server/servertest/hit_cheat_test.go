package servertest_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/rewind"
)

// falseTimes changes the render time of each input, or only of those that fire.
func falseTimes(onlyShots bool, change func(*history.RenderTime)) cheat {
	return cheat{input: func(in *wire.Input) {
		if in.Placed || !onlyShots {
			change(&in.RenderTime)
		}
	}}
}

func shiftedBy(ticks history.Tick) func(*history.RenderTime) {
	return func(v *history.RenderTime) { v.At, v.From, v.To = v.At+ticks.Instant(), v.From+ticks, v.To+ticks }
}

// withLateAcks also acknowledges each snapshot some packets late, as if it had only just come.
func (ch cheat) withLateAcks(packets int) cheat {
	var held []snapshot.Ack
	ch.head = func(head *wire.InputHead) {
		held = append(held, head.Ack)
		head.Ack, head.AckHeld = held[max(len(held)-1-packets, 0)], 0
	}
	return ch
}

func falseOrigin(offset geom.Vec3) cheat {
	return cheat{input: func(in *wire.Input) {
		if in.Placed {
			in.Origin = in.Origin.Add(offset)
		}
	}}
}

func TestTimeInTheFutureGetsTheNewestTick(t *testing.T) {
	r := rangeOpen(t, rangeConfig{})
	cheater := r.joinAt(100 * time.Millisecond)
	target := r.zigzag()

	cheater.cheat(falseTimes(true, shiftedBy(1_000_000)))
	shot := cheater.fireOn(target, rangeEye)
	assert.Equal(t, rewind.Future, shot.Clamp)
	assert.Equal(t, 50*time.Millisecond, shot.age())
	assert.Greater(t, shot.Requested, 13*time.Hour)
	assert.Contains(t, r.report(shot.Record).Reason, "had not yet recorded")
	assert.EqualValues(t, 1, r.stats().FalseClaims)
	assert.EqualValues(t, 1, r.stats().ShotsClamped)
}

func TestTimeFarInThePastGetsOnlyWhatTheConnectionExplains(t *testing.T) {
	for _, back := range []history.Tick{10, 1_000_000} {
		r := rangeOpen(t, rangeConfig{})
		cheater := r.joinAt(40 * time.Millisecond)
		target := r.zigzag()

		cheater.cheat(falseTimes(false, shiftedBy(-back)))
		r.Run(3 * time.Second)
		shot := cheater.fireOn(target, rangeEye)
		assert.Equal(t, rewind.TooOld, shot.Clamp)
		assert.InDelta(t, 0.340, shot.age().Seconds(), 0.002)
		assert.Greater(t, shot.Applied-shot.Requested, time.Duration(back)*50*time.Millisecond)
		assert.EqualValues(t, 1, r.stats().ShotsClamped)
	}
}

func TestOneShotCannotJumpBack(t *testing.T) {
	r := rangeOpen(t, rangeConfig{})
	cheater := r.joinAt(100 * time.Millisecond)
	target := r.zigzag()

	cheater.cheat(falseTimes(true, shiftedBy(-2)))
	shot := cheater.fireOn(target, rangeEye)
	require.Less(t, shot.Applied-shot.Requested, 400*time.Millisecond, "the connection alone would allow it")
	assert.Equal(t, rewind.Backward, shot.Clamp)
	assert.LessOrEqual(t, shot.rendered.At-shot.RenderTime.At, history.PerTick, "it gets the time of the input before")
	assert.Contains(t, r.report(shot.Record).Reason, "had already seen")
	assert.EqualValues(t, 1, r.stats().FalseClaims)
}

func TestOldPoseUnderAnHonestTimeIsAFalseView(t *testing.T) {
	for name, change := range map[string]func(*history.RenderTime){
		"a guess from an old snapshot": func(v *history.RenderTime) { v.From, v.To = v.From-8, v.From-8 },
		"a blend from an old snapshot": func(v *history.RenderTime) { v.From -= 8 },
		"a fade from an old snapshot":  func(v *history.RenderTime) { v.Fade, v.FadeWeight = v.From-8, 255 },
		"a snapshot not yet sent":      func(v *history.RenderTime) { v.To += 100 },
		"a snapshot long forgotten":    func(v *history.RenderTime) { v.From -= 1000 },
	} {
		for _, lateAcks := range []int{0, 12} {
			t.Run(fmt.Sprint(name, ", acks late by ", lateAcks), func(t *testing.T) {
				r := rangeOpen(t, rangeConfig{})
				cheater := r.joinAt(100 * time.Millisecond)
				target := r.zigzag()

				cheater.cheat(falseTimes(true, change).withLateAcks(lateAcks))
				r.Run(time.Second)
				shot := cheater.fireOn(target, rangeEye)
				assert.Equal(t, rewind.FalseView, shot.Clamp)
				assert.Less(t, shot.poseError(t, target), float32(0.0001), "it gets the honest frame")
				assert.Contains(t, r.report(shot.Record).Reason, "cannot have drawn")
				assert.EqualValues(t, 1, r.stats().FalseClaims)
			})
		}
	}
}

func TestSteadyGuessingIsFalseOnceTheSnapshotsAreAcknowledged(t *testing.T) {
	r := rangeOpen(t, rangeConfig{})
	cheater := r.joinAt(100 * time.Millisecond)
	target := r.zigzag()

	cheater.cheat(falseTimes(false, func(v *history.RenderTime) { v.From, v.To = v.From-8, v.From-8 }))
	r.Run(2 * time.Second)
	assert.Equal(t, rewind.FalseView, cheater.fireOn(target, rangeEye).Clamp)
}

func TestDelayedAcksBuyNoMoreThanTheCap(t *testing.T) {
	r := rangeOpen(t, rangeConfig{})
	cheater := r.joinAt(20 * time.Millisecond)
	target := r.zigzag()

	cheater.cheat(falseTimes(false, shiftedBy(-16)).withLateAcks(16))
	r.Run(5 * time.Second)
	shot := cheater.fireOn(target, rangeEye)
	assert.Greater(t, shot.RTT, 700*time.Millisecond, "the record shows the round trip that was faked")
	assert.Equal(t, 500*time.Millisecond, shot.age())
	assert.Equal(t, rewind.TooOld, shot.Clamp)
	assert.EqualValues(t, 1, r.stats().ShotsClamped)
}

func TestSteadyCheatWithinTheBoundIsNotDetected(t *testing.T) {
	r := rangeOpen(t, rangeConfig{})
	cheater := r.joinAt(20 * time.Millisecond)
	target := r.zigzag()

	var back history.Instant
	cheater.cheat(falseTimes(false, func(v *history.RenderTime) {
		back = min(back+history.PerTick/10, 6*history.PerTick)
		*v = history.RenderTimeAt(v.At-back, v.To)
	}).withLateAcks(6))
	r.Run(5 * time.Second)
	shot := cheater.fireOn(target, rangeEye)
	assert.Greater(t, shot.age(), 430*time.Millisecond)
	assert.Equal(t, rewind.NotClamped, shot.Clamp)
	assert.Zero(t, r.stats().FalseClaims)
}

func TestWithheldInputIsNotRewoundForTheTimeThatItWasHeld(t *testing.T) {
	r := rangeOpen(t, rangeConfig{})
	cheater := r.joinAt(40 * time.Millisecond)
	target := r.zigzag()

	shot := cheater.press(func() (geom.Vec3, bool) { return cheater.sees(target).Add(rangeEye), true })
	cheater.cut(cheater.Sim().Link.Up, 330*time.Millisecond)
	cheater.await(shot)
	assert.Greater(t, shot.Arrival-shot.Requested, 450*time.Millisecond)
	assert.Equal(t, rewind.TooOld, shot.Clamp)
	assert.InDelta(t, 0.340, shot.age().Seconds(), 0.002)
	assert.EqualValues(t, 1, r.stats().ShotsClamped)
	assert.GreaterOrEqual(t, r.stats().HeldTicks, uint64(6))
}

func TestFalseOriginIsReplaced(t *testing.T) {
	wall := rangeBox(0.1, 0, -1, 0.12, 3, 1)
	for name, c := range map[string]struct {
		offset   float32
		cover    []geom.Box
		door     bool
		believed bool
	}{
		"within the tolerance": {offset: 0.24, believed: true},
		"beyond the tolerance": {offset: 0.26},
		"across the map":       {offset: 300},
		"through a wall":       {offset: 0.2, cover: []geom.Box{wall}},
		"through a door":       {offset: 0.2, door: true},
	} {
		t.Run(name, func(t *testing.T) {
			r := rangeOpen(t, rangeConfig{Cover: c.cover})
			cheater := r.joinAt(100 * time.Millisecond)
			if c.door {
				r.placeSolid(wall.Center(), wall.Half())
			}

			cheater.cheat(falseOrigin(geom.Vec3{X: c.offset}))
			shot := cheater.fireAt(rangeAt(0, 1, -10))
			if c.believed {
				assert.Equal(t, rangeAt(c.offset, 1, 0), shot.Path.From)
				assert.Zero(t, r.stats().FalseOrigins)
				return
			}
			assert.Equal(t, rangeEye, shot.Path.From)
			assert.InDelta(t, c.offset, shot.OriginError, 0.001)
			assert.Contains(t, r.report(shot.Record).Reason, "from the shooter's trail and was replaced.")
			assert.EqualValues(t, 1, r.stats().FalseOrigins)
		})
	}
}

func TestFiringInEveryInputGetsOnlyTheWeaponsRate(t *testing.T) {
	r := rangeOpen(t, rangeConfig{Cooldown: 4})
	cheater := r.joinAt(100 * time.Millisecond)

	cheater.cheat(cheat{input: func(in *wire.Input) { in.Words[0] = 1 }})
	r.RunUntil(time.Second, func() bool { return r.stats().Shots > 0 })
	r.RunTicks(39)
	require.EqualValues(t, 40, r.stats().Shots)
	assert.EqualValues(t, 30, r.stats().ShotsRefused)
	records := r.records()
	for i, record := range records {
		assert.Equal(t, records[0].Input+int64(i), record.Input)
		assert.Equal(t, i%4 != 0, r.report(record).Reason == "It was refused because it came too soon.")
	}
}

func TestFeignedLossBuysPosesNoOlderThanDeadReckoningReaches(t *testing.T) {
	for back, clamp := range map[history.Tick]rewind.Clamp{9: rewind.NotClamped, 11: rewind.FalseView} {
		r := rangeOpen(t, rangeConfig{})
		cheater := r.joinAt(20 * time.Millisecond)
		target := r.zigzag()

		cheater.cheat(falseTimes(false, func(v *history.RenderTime) { v.From, v.To = v.From-back, v.From-back }).withLateAcks(14))
		r.Run(3 * time.Second)
		shot := cheater.fireOn(target, rangeEye)
		assert.Equal(t, clamp, shot.Clamp)
		assert.LessOrEqual(t, shot.Used-time.Duration(shot.RenderTime.From)*50*time.Millisecond, 500*time.Millisecond)
	}
}
