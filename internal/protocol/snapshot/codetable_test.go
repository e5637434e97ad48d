package snapshot

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/state/history"
)

func TestEveryShapeCarriesEveryLengthOfResidual(t *testing.T) {
	residuals := []int32{0, math.MinInt32}
	for bit := range 31 {
		least, most := int32(1)<<bit, int32(1)<<bit|(1<<bit-1)
		residuals = append(residuals, least, -least, most, -most, least|most&0x55555555)
	}
	var w bitio.Writer
	for s := range shape(1 << shapeBits) {
		c := makeCode(s)
		w.Reset()
		for _, residual := range residuals {
			w.Write(c.spell(bitio.Digits(residual)))
		}
		r, read := bitio.NewReader(w.Bytes()), make([]int32, len(residuals))
		for i := range read {
			read[i] = c.read(&r)
		}
		require.Equal(t, residuals, read, "shape %d", s)
		require.Equal(t, -w.Len()&7, r.Left(), "shape %d", s)
	}
}

func TestEveryAgeHasAClassInOrder(t *testing.T) {
	for age, class := range map[history.Tick]int{1: 0, 2: 1, 3: 2, 4: 3, 5: 3, 6: 4, 7: 4, 8: 5, 11: 5, 12: 6, 32: 9, 1024: 19} {
		assert.Equal(t, class, ageClass(age), age)
	}
}

func crowd(t require.TestingT, size uint32) (v *viewer, move func(vigor int32)) {
	v = newWorld(t).join(1, 0)
	for i := range size {
		v.spawn(i, body|unit)
	}
	return v, func(vigor int32) {
		for i := range size {
			v.wander(i, vigor)
		}
	}
}

func TestAPacketFitsTheLeastRoomThatItAsksForWithItsTables(t *testing.T) {
	v, move := crowd(t, 30)
	withTables := 0
	for range 60 {
		move(20)
		v.tick()
		if v.room = v.acks.LeastBits(v.coder); v.room > 2*framing {
			withTables++
		} else {
			v.room = datagramBits
		}
		v.sync()
	}
	assert.Positive(t, withTables)
}

func TestFittedCodeTableShrinksDeltas(t *testing.T) {
	v, move := crowd(t, 30)
	v.roundTrip()
	move(20)
	plain := v.roundTrip().bits
	for range 40 {
		move(20)
		v.roundTrip()
	}
	move(20)
	assert.Less(t, v.roundTrip().bits, plain*2/3)
}

func TestCodeTablesChangeWhilePacketsAreLost(t *testing.T) {
	v, move := crowd(t, 60)
	roundTrip := v.lossyLink(0.3)
	for _, vigor := range []int32{1, 3000, 10, 500, 2} {
		for range 200 {
			move(vigor)
			roundTrip()
		}
	}
	v.roundTrip()
	v.requireCurrent()
	assert.Greater(t, v.encoder.tables[ageClass(4)].version, uint32(3))
	assert.Greater(t, v.encoder.tables[ageClass(6)].version, uint32(3))
}

func TestCodeTableRepeatsUntilAcked(t *testing.T) {
	v, move := crowd(t, firstRefit)
	carriesBook := func(d datagram) bool { return d.bytes[0]&2 != 0 }
	v.roundTrip()
	move(20)
	require.False(t, carriesBook(v.roundTrip()))
	require.True(t, carriesBook(v.send()))

	// The lost table is for baselines one tick old, so it is due again when there next is one.
	require.False(t, carriesBook(v.roundTrip()))
	assert.True(t, carriesBook(v.roundTrip()))
	assert.False(t, carriesBook(v.roundTrip()))
}

func TestSteadyMotionCostsNoPosition(t *testing.T) {
	w := newWorld(t)
	layout, _ := w.schema.LayoutOf(body)
	base, now, residuals := make([]int32, yaw+1), make([]int32, yaw+1), make([]int32, yaw+1)
	base[velX], now[velX], now[posX] = 500, 700, 90
	base[yaw], now[yaw] = math.MaxInt16, math.MinInt16

	newModel(layout, w.history.Rate).subtract(residuals, base, now, 3)
	assert.Equal(t, []int32{velX: 200, yaw: 1}, residuals)
}

func TestSteadyFallIsLearnedAndThenCostsAsLittleAsGliding(t *testing.T) {
	bitsAt := func(gravity int32) int {
		v, _ := crowd(t, 30)
		bits := 0
		for tick := range int32(60) {
			for i := range uint32(30) {
				speed := 3000 + int32(i) - gravity*tick
				v.set(i, velY, speed)
				v.set(i, posY, v.entities[i].values[posY]+(2*speed+gravity+20)/40)
			}
			bits = v.roundTrip().bits
			v.requireCurrent()
		}
		return bits
	}
	gliding, falling := bitsAt(0), bitsAt(40)
	assert.LessOrEqual(t, falling, gliding+30, "one bit an entity says that it fell as expected")
}

func TestNoDriftIsLearnedFromChangesThatDisagree(t *testing.T) {
	v, move := crowd(t, 30)
	for range 100 {
		move(200)
		v.roundTrip()
	}
	require.NotEmpty(t, v.encoder.tables[ageClass(1)].frequent)
	for _, word := range v.encoder.tables[ageClass(1)].frequent {
		if word.global >= velX && word.global <= velZ {
			assert.Zero(t, word.drift)
		}
	}
}
