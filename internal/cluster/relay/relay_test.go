package relay

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/transport/link"
)

func TestARelaysSpectatorHasTheHostsPastExactly(t *testing.T) {
	for _, every := range []int{1, 3} {
		g := newRig(t, every).spectatorView()
		g.run(3 * hz)
		for range 3 * hz {
			g.run(1)
			g.assertExact()
		}
		require.Greater(t, len(g.shouts), 3*hz)
		for i, tick := range g.shouts {
			require.Equal(t, g.shouts[0]+int32(i), tick, "each event for all comes once, and no other")
		}
	}
}

func TestMessagesHoldNothingNewerThanTheDelayAndNothingPrivate(t *testing.T) {
	r := newRig(t, 1)
	d := r.decoder()
	for i := range 4 * hz {
		if i == hz {
			r.Stall(time.Second)
		}
		frame, err := d.Read(r.next())
		require.NoError(t, err)
		assert.Equal(t, r.now()-delay, frame.Tick)
		assert.Equal(t, r.Session.Skew(), d.Skew)
		assert.Len(t, frame.Events, 1)
		assert.Len(t, frame.Viewpoints, 1)
		for _, e := range frame.Entities {
			layout, _ := d.schema.LayoutOf(e.Mask)
			assert.Equal(t, e.Mask, layout.Visible[schema.Everyone].Mask)
		}
	}
	assert.Positive(t, d.Skew)

	go r.outlet.Close(link.Refusal{Reason: link.Draining, Detail: "bye"})
	_, err := d.Read(<-r.messages)
	assert.Equal(t, link.Refusal{Reason: link.Draining, Detail: "bye"}, err, "the end lets no frame out early")
	r.outlet = NewOutlet(r.Session, nil)
}

func TestAGapIsNoticedAndMendedAtTheNextKeyFrame(t *testing.T) {
	g := newRig(t, 1).spectatorView()
	g.run(3 * hz)
	for i, lost := range []int{1, 7, hz, 3 * hz, 15 * hz} {
		for range lost {
			g.rig.next()
			g.show(nil)
		}
		before := g.Tick()
		message := g.rig.next()
		for waited := 0; message[0] != keyFrame; waited++ {
			g.show(message)
			require.Equal(t, before, g.Tick(), "no delta is shown without its base")
			require.Less(t, waited, hz)
			message = g.rig.next()
		}
		g.show(message)
		assert.Equal(t, g.rig.now()-delay, g.Tick())
		g.run(hz / 2)
		g.assertExact()
		assert.Equal(t, i+1, g.decoder.Gaps)
	}
}

func TestABurstAfterAHoldUpCostsNoSpectatorItsSlot(t *testing.T) {
	g := newRig(t, 1).spectatorView()
	g.run(3 * hz)
	var held [][]byte
	for range 5 * hz {
		held = append(held, g.rig.next())
		g.show(nil)
	}
	for _, message := range held {
		g.show(message)
	}
	g.run(2 * hz)
	g.assertExact()
	assert.Zero(t, g.decoder.Gaps)
}

func TestATickNeverWaitsForTheOutletAndTheStreamRecovers(t *testing.T) {
	r := newRig(t, 1)
	g := r.spectatorView()
	g.run(3 * hz)
	skipped := 0
	for range 5 * hz { // and nobody takes the messages
		if r.outlet.Ask(); !r.tick() {
			skipped++
		}
	}
	assert.GreaterOrEqual(t, skipped, 3*hz)
	for len(r.outlet.line.full) > 0 || g.decoder.last < r.outlet.line.last-delay {
		g.show(<-r.messages)
	}
	r.tick()
	for range delay {
		g.show(<-r.messages)
	}
	r.asked = r.now() - 1
	g.run(2 * hz)
	g.assertExact()
	assert.Equal(t, 1, g.decoder.Gaps)
}

func TestAnOutletWorksOnlyWhileItIsAsked(t *testing.T) {
	r := newRig(t, 1)
	assert.Zero(t, testing.AllocsPerRun(10, func() { r.outlet.AfterTick() }))
	assert.Nil(t, r.outlet.line)
	r.next()
	for range lease/time.Second*hz - 1 {
		r.tick()
		<-r.messages
	}
	line := r.outlet.line
	for range linger / time.Second * hz {
		r.RunTicks(1)
		r.outlet.AfterTick()
	}
	assert.Nil(t, r.outlet.line)
	select {
	case <-line.done:
	case <-r.messages:
		t.Error("a message went out after the lease")
	}
}

func TestDamagedMessagesAreRefusedAndLeaveNoTrace(t *testing.T) {
	g := newRig(t, 1).spectatorView()
	g.run(3 * hz)
	for range hz + 1 {
		message := g.rig.next()
		for i := range message {
			flipped := slices.Clone(message)
			flipped[i] ^= 0x10
			for _, bad := range [][]byte{flipped, message[:i], seal(slices.Clone(message[:min(i, len(message)-6)]))} {
				_, err := g.decoder.Read(bad)
				require.ErrorIs(t, err, ErrMalformed)
			}
		}
		g.show(message)
		g.assertExact()
	}
	assert.Zero(t, g.decoder.Gaps)
}

// FuzzDecoder seals what it is given, as only someone who can write to the channel could.
func FuzzDecoder(f *testing.F) {
	r := newRig(f, 1)
	key, delta := r.next(), r.next()
	f.Add(key[:len(key)-4])
	f.Add(delta[:len(delta)-4])
	f.Add([]byte{ending, byte(link.Ended)})
	f.Fuzz(func(t *testing.T, body []byte) {
		d := r.decoder()
		first, err := d.Read(key)
		require.NoError(t, err)
		e := newEncoder(d.schema, d.rate)
		e.follow(first)
		if frame, err := d.Read(seal(slices.Clone(body))); frame != nil {
			require.NoError(t, err)
			require.Greater(t, frame.Tick, e.history.Now())
			e.follow(frame)
		}
	})
}
