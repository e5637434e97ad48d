package schema_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/retick/retick/internal/state/schema"
)

type Label struct {
	Text string `net:"max=5"`
}

func TestLongStringIsCutBetweenCharacters(t *testing.T) {
	typ := parse[Label](t)
	for text, want := range map[string]string{
		"": "", "abcde": "abcde", "abcdef": "abcde", "abcdé": "abcd", "abcé!": "abcé", "日本語": "日", "ab🎯": "ab", "a🎯b": "a🎯",
	} {
		got, _, sanitized := send(t, typ, Label{text})
		assert.Equal(t, want, got.Text)
		assert.Equal(t, text != want, sanitized == 1, text)
	}
}

func TestShorterStringLeavesNothingOfTheLast(t *testing.T) {
	words := []int32{5, -1, -1}
	parse[Label](t).Quantize(schema.ValueOf(&Label{"a"}), words)
	assert.Equal(t, []int32{1, 'a', 0}, words)
}

func TestFalseLengthIsClampedToTheBound(t *testing.T) {
	typ := parse[Label](t)
	for length, want := range map[int32]string{-1: "", math.MaxInt32: "aaaaa"} {
		v := Label{"old"}
		typ.Dequantize(schema.ValueOf(&v), []int32{length, 0x61616161, 0x61616161})
		assert.Equal(t, want, v.Text)
	}
}
