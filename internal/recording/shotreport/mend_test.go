package shotreport_test

import (
	"encoding/json"
	"math"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/retick/retick/internal/recording/shotreport"
	"github.com/retick/retick/internal/state/shots"
)

// damage overwrites about one in ten of the values that it can reach.
func damage(t *rapid.T, v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			damage(t, v.Field(i))
		}
	case reflect.Array, reflect.Slice:
		for i := range v.Len() {
			damage(t, v.Index(i))
		}
	default:
		if v.CanSet() && rapid.IntRange(0, 9).Draw(t, "damage") == 9 {
			overwrite(t, v)
		}
	}
}

func overwrite(t *rapid.T, v reflect.Value) {
	switch {
	case v.CanFloat():
		v.SetFloat(rapid.SampledFrom([]float64{math.NaN(), math.Inf(1), math.Inf(-1), 3e38, -1e12, 1e6, 1e-40, 0, -1}).Draw(t, "float"))
	case v.CanInt():
		v.SetInt(rapid.Int64().Draw(t, "int"))
	case v.CanUint():
		v.SetUint(rapid.Uint64().Draw(t, "uint"))
	case v.Kind() == reflect.String:
		v.SetString(string(rapid.SliceOf(rapid.Byte()).Draw(t, "text")))
	default:
		v.SetBool(!v.Bool())
	}
}

func TestAnyRecordGivesValidJSONAndAWellFormedPicture(t *testing.T) {
	all := samples()
	rapid.Check(t, func(t *rapid.T) {
		r, scenery := rapid.SampledFrom(all).Draw(t, "sample").record, firingRange()
		damage(t, reflect.ValueOf(&r).Elem())
		damage(t, reflect.ValueOf(scenery.Shapes.Sets))
		report := shotreport.New(scenery, &r)
		_, err := json.Marshal(report)
		require.NoError(t, err)
		require.NotContains(t, report.Reason, "\n")
		svg, _ := picture(t, scenery, r)
		require.Less(t, len(svg), 100_000)
	})
}

func TestEmptyStageAndRecordCanBeDrawn(t *testing.T) {
	picture(t, shots.Scenery{}, shots.Record{})
	picture(t, shots.Scenery{}, headShot())
}

func TestDamageIsOwnedUpToAndTheRecordLeftAlone(t *testing.T) {
	r := with(headShot(), func(r *shots.Record) { r.TargetCount = 99 })
	report := shotreport.New(firingRange(), &r)
	assert.True(t, report.Damaged)
	assert.Contains(t, report.Reason, "The record holds impossible values")
	assert.Len(t, report.Targets, shots.MaxTargets)
	assert.Equal(t, 99, r.TargetCount)
}
