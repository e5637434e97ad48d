package snapshot

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/retick/retick/internal/state/schema"
)

// secrets returns an entity of player 1 in team 7, as its owner, a mate and a stranger have it.
func secrets(t *testing.T) (w *world, owner, mate, stranger *viewer) {
	w = newWorld(t)
	w.spawn(1, body|wallet|orders)
	w.set(1, schema.OwnerWord, 1)
	w.set(1, schema.TeamWord, 7)
	owner, mate, stranger = w.join(1, 7), w.join(2, 7), w.join(3, 8)
	roundTripAll(owner, mate, stranger)
	return w, owner, mate, stranger
}

func roundTripAll(viewers ...*viewer) {
	viewers[0].tick()
	for _, v := range viewers {
		v.sync()
		v.requireCurrent()
	}
}

func TestEachAudienceGetsItsOwnComponents(t *testing.T) {
	w, owner, mate, stranger := secrets(t)
	assert.Equal(t, body|wallet|orders, owner.mask(1))
	assert.Equal(t, body|orders, mate.mask(1))
	assert.Equal(t, body, stranger.mask(1))

	recorder := w.join(0, 0)
	recorder.interest.Omniscient = true
	recorder.sync()
	assert.Equal(t, body|wallet|orders, recorder.mask(1))
}

func TestHavingNoOwnerOrTeamUnlocksNothing(t *testing.T) {
	v := newWorld(t).join(0, 0)
	v.spawn(0, body|wallet|orders)
	v.roundTrip()
	assert.Equal(t, body, v.mask(0))
}

func TestSecretChangeLeavesNoTraceInOthersPackets(t *testing.T) {
	w, owner, mate, stranger := secrets(t)
	w.tick()
	idle := slices.Clone(stranger.sync().bytes)
	owner.sync()
	mate.sync()

	w.set(1, coins, 50)
	roundTripAll(owner, mate, stranger)
	assert.EqualValues(t, 50, owner.value(1, coins))
	assert.Equal(t, idle, mate.bits.Bytes())
	assert.Equal(t, idle, stranger.bits.Bytes())

	w.set(1, goal, 3)
	roundTripAll(owner, mate, stranger)
	assert.EqualValues(t, 3, mate.value(1, goal))
	assert.Equal(t, idle, stranger.bits.Bytes())
}

func TestSecretComponentComesAndGoesUnseen(t *testing.T) {
	w, owner, mate, stranger := secrets(t)
	for _, mask := range []schema.Mask{body | orders, body | orders | wallet} {
		w.edit(1).mask = mask
		roundTripAll(owner, mate, stranger)
		assert.Equal(t, mask, owner.mask(1))
		assert.Empty(t, mate.updates)
		assert.Empty(t, stranger.updates)
	}
}

func TestOwnerLosesASecretComponentThatCameAndWentWithinARoundTrip(t *testing.T) {
	v := newWorld(t).join(1, 0)
	v.spawn(1, body)
	v.set(1, schema.OwnerWord, 1)
	v.roundTrip()
	for _, mask := range []schema.Mask{body | wallet, body} {
		v.edit(1).mask = mask
		v.receive(v.send())
		assert.Equal(t, mask, v.mask(1))
	}
}

func TestSecretsFollowAChangeOfOwner(t *testing.T) {
	w, owner, mate, stranger := secrets(t)
	w.set(1, coins, 50)
	roundTripAll(owner, mate, stranger)

	w.set(1, schema.OwnerWord, 3)
	w.set(1, schema.TeamWord, 8)
	roundTripAll(owner, mate, stranger)
	assert.Equal(t, body, owner.mask(1))
	assert.Equal(t, body, mate.mask(1))
	assert.EqualValues(t, 50, stranger.value(1, coins))
}

func TestSecretsFollowAViewerWhoChangesTeam(t *testing.T) {
	w, _, mate, stranger := secrets(t)
	w.set(1, goal, 3)
	w.tick()
	mate.receive(mate.write())
	stranger.receive(stranger.write())

	// The acks of what they saw in their old teams come after the change.
	mate.interest.Team, stranger.interest.Team = 8, 7
	w.tick()
	for _, v := range []*viewer{mate, stranger} {
		v.write()
		v.acknowledge()
	}
	roundTripAll(mate, stranger)
	assert.Equal(t, body, mate.mask(1))
	assert.EqualValues(t, 3, stranger.value(1, goal))
}

func TestSecretChangeLeavesNoTraceInCrowdedPackets(t *testing.T) {
	const entities = 60
	play := func(word int) (stranger [][]byte) {
		w := newWorld(t)
		for index := range uint32(entities) {
			w.spawn(index, body|wallet|orders)
			w.set(index, schema.OwnerWord, 1)
			w.set(index, schema.TeamWord, 7)
		}
		v := w.join(3, 8)
		v.room = 1300
		link := v.lossyLink(0)
		for tick := range uint32(100) {
			for index := range uint32(entities) {
				if (index+tick)%5 == 0 {
					w.wander(index, 50)
				}
				if word != 0 {
					w.set(index, word, int32(tick))
				}
			}
			link()
			stranger = append(stranger, slices.Clone(v.bits.Bytes()))
		}
		assert.NotEqual(t, Complete, v.coverage)
		return stranger
	}
	quiet := play(0)
	assert.True(t, slices.EqualFunc(quiet, play(coins), slices.Equal), "the owner's secret")
	assert.True(t, slices.EqualFunc(quiet, play(goal), slices.Equal), "the team's secret")
}

func TestCodeTablesSayNothingOfSecretWords(t *testing.T) {
	w, owner, mate, stranger := secrets(t)
	for tick := range int32(600) {
		w.wander(1, 50)
		w.set(1, coins, 37*tick)
		w.set(1, goal, 41*tick)
		roundTripAll(owner, mate, stranger)
	}
	frequent := stranger.decoder.inUse[fineTable].frequent
	assert.NotEmpty(t, frequent)
	for _, word := range frequent {
		assert.NotContains(t, []int{coins, goal}, word.global, "with a drift of %d", word.drift)
	}
}

func TestOwnersSecretLeavesNoTraceInAMatesPacketsWhileTheEntityArrives(t *testing.T) {
	w, _, mate, _ := secrets(t)
	mate.hidden.Put(1, true)
	mate.roundTrip()
	mate.hidden.Put(1, false)
	mate.receive(mate.send())

	w.set(1, coins, 50)
	mate.receive(mate.send())
	assert.Empty(t, mate.updates)

	w.set(1, goal, 3)
	mate.receive(mate.send())
	assert.EqualValues(t, 3, mate.value(1, goal))
}

func TestCodeTablesSayNothingOfWhenSecretsChange(t *testing.T) {
	play := func(busy bool) (packets [][]byte) {
		w, owner, mate, stranger := secrets(t)
		w.spawn(2, body)
		for tick := range int32(100) {
			if w.wander(2, 50); busy {
				w.set(1, coins, tick)
			}
			roundTripAll(owner, mate, stranger)
			packets = append(packets, slices.Clone(stranger.bits.Bytes()))
		}
		return packets
	}
	assert.True(t, slices.EqualFunc(play(false), play(true), slices.Equal))
}
