package v1

import (
	"reflect"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/shots"
)

// fill gives every field a value of its own, so that one which the format leaves out is noticed.
func fill(v reflect.Value, serial *int) {
	*serial++
	switch {
	case v.CanInt():
		v.SetInt(int64(-*serial) << (v.Type().Bits() - 9))
	case v.CanUint():
		v.SetUint(uint64(*serial) << (v.Type().Bits() - 8))
	case v.CanFloat():
		v.SetFloat(float64(*serial) / 3)
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.Kind() == reflect.String:
		v.SetString("text " + strconv.Itoa(*serial))
	case v.Kind() == reflect.Array:
		for i := range v.Len() {
			fill(v.Index(i), serial)
		}
	default:
		for i := range v.NumField() {
			fill(v.Field(i), serial)
		}
	}
}

func TestEveryFieldOfAShotIsRecorded(t *testing.T) {
	var shot, read shots.Record
	fill(reflect.ValueOf(&shot).Elem(), new(int))
	shot.Level = 0 // which is recorded with the tick
	shot.TargetCount, shot.RenderTime = shots.MaxTargets, history.RenderTime{At: 97*history.PerTick + 5, From: 96, To: 98, Fade: 94, FadeWeight: 9}

	var w bitio.Writer
	writer := inputCoder{codec: codec{w: &w, numbers: map[string]int{}}, rate: history.Rate{Hz: 20, Every: 1}, version: 2, tick: 100}
	writer.shot(&shot)
	r := bitio.NewReader(w.Bytes())
	reader := inputCoder{codec: codec{r: &r}, rate: writer.rate, version: 2, tick: 100}
	reader.shot(&read)

	require.False(t, r.Failed())
	assert.Equal(t, shot, read)
}
