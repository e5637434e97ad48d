package snapshot

import (
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/state/history"
)

// midMatch returns packets that give a client entities, history and a table, and some that could come next.
func midMatch(t require.TestingT, coarseStep float32) (past, next []datagram) {
	v, move := crowd(t, 16)
	v.speak(ForClients(coarseStep))
	v.interest.Coarse.Put(2, true)
	for _, room := range []int{datagramBits, datagramBits, datagramBits, datagramBits, datagramBits, 500} {
		v.room = room
		move(20)
		d := v.roundTrip()
		d.bytes = slices.Clone(d.bytes)
		past = append(past, d)
	}
	v.room = datagramBits
	move(20)
	v.destroy(3)
	v.spawn(20, unit|wallet)
	v.spawn(21, body)
	next = []datagram{v.send()}
	v.wander(21, 20)
	v.interest.Coarse.Put(2, false)
	next = append(next, v.send())
	v.acks.Resync()
	return past, append(next, v.send())
}

func FuzzDecoder(f *testing.F) { fuzzDecoder(f, 0) }

func FuzzDecoderWithDetail(f *testing.F) { fuzzDecoder(f, testStep) }

func fuzzDecoder(f *testing.F, coarseStep float32) {
	past, next := midMatch(f, coarseStep)
	for _, d := range next {
		f.Add(d.bytes, uint8(d.age))
	}
	w := newWorld(f)
	f.Fuzz(func(t *testing.T, packet []byte, age uint8) {
		w.t = t
		v := w.join(1, 0)
		v.speak(ForClients(coarseStep))
		for _, d := range past {
			v.receive(d)
		}
		tick, r := v.ack.Tick+history.Tick(max(age, 1)), bitio.NewReader(packet)
		if _, err := v.decoder.Read(&r, tick, history.Tick(age)); err != nil && !errors.Is(err, ErrChecksum) {
			v.receive(next[0])
			return
		}
		// A server that means harm can get the checksum right, so Commit must bear these records too.
		for _, u := range v.decoder.Commit(tick) {
			if state := v.newest(u.Index); state.Exists() {
				require.GreaterOrEqual(t, len(state.Words()), len(v.own.Layout(state.LayoutID()).Words))
				require.LessOrEqual(t, state.Tick(), tick)
			}
		}
	})
}
