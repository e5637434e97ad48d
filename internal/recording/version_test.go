package recording_test

import (
	"fmt"
	"hash/crc32"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/recording"
	"github.com/retick/retick/internal/tick/stream"
)

// A tally counts the items of one kind in a file, and sums up what they say.
type tally struct {
	Count int
	Sum   uint32
}

type tallies map[string]tally

func (t tallies) add(kind string, values ...any) {
	t[kind] = tally{t[kind].Count + 1, crc32.Update(t[kind].Sum, crc32.IEEETable, fmt.Appendln(nil, values...))}
}

func (t tallies) addFrame(frame *stream.RecordedFrame) {
	t.add("ticks", frame.Tick, frame.Key)
	for _, e := range frame.Entities {
		t.add("states", e.Index, e.Generation, e.Mask, e.Words)
	}
	for _, c := range frame.Turn.Changes {
		t.add("changes", uint8(c.Kind), c.Player, c.Account, c.Data, c.Kicked)
	}
	for _, m := range frame.Turn.Moves {
		v := m.Aim.RenderTime
		t.add("moves", m.Player, m.Number, m.Input, m.MadeUp, v.At, v.From, v.To, v.Fade, v.FadeWeight, m.Aim.Requested, m.Aim.Origin)
	}
	for _, m := range frame.Turn.Commands {
		t.add("commands", m.Player, m.Type, m.Words)
	}
	for _, m := range frame.Turn.Messages {
		t.add("messages", m.Type, m.Words)
	}
	for _, e := range frame.Events {
		t.add("events", e.To, uint64(e.About), e.Message)
	}
	for _, s := range frame.Viewpoints {
		t.add("viewpoints", s.Player, uint64(s.Entity))
	}
	for _, s := range frame.Shots {
		t.add("shots", s.ID, s.Account, s.Weapon, int64(s.Used), uint8(s.Outcome), s.Path.From, s.Hit.Part, s.Targets[0].Past.Pose.Position)
	}
	for _, l := range frame.Links {
		t.add("links", l.Player, int64(l.RTT), l.Loss, l.BytesPerSecond)
	}
}

// The file and these figures never change. If this fails, the reader has stopped opening what people have
// kept. Only the sum of the events may have to follow the protocol, since a frame holds them in the live coding.
func TestVersionOneStillOpensInFull(t *testing.T) {
	r, file, err := recording.Open("testdata/version1.retick")
	require.NoError(t, err)
	defer func() { require.NoError(t, file.Close()) }()

	found := tallies{}
	for frame := range r.Frames(0, recording.WithEntities) {
		found.addFrame(frame)
	}
	require.NoError(t, r.Damage())
	assert.False(t, r.Truncated)
	assert.Equal(t, 1, r.FormatVersion)
	assert.Equal(t, "sample 1", r.GameVersion)
	assert.Equal(t, map[string]string{"map": "yard"}, r.Params)
	assert.Equal(t, "Transform", r.Schema.Components[0].Name)
	assert.Equal(t, "head", r.Scenery().Shapes.Sets[1][0].Name)
	assert.Equal(t, tallies{
		"ticks":      {100, 0x297ade93},
		"states":     {284, 0xe7606a82},
		"changes":    {4, 0xaab41137},
		"moves":      {250, 0x98f93c71},
		"commands":   {1, 0xf3a284d2},
		"messages":   {1, 0x4b02c5f6},
		"events":     {20, 0x7c46a814},
		"viewpoints": {269, 0xbacaf561},
		"shots":      {16, 0xace40268},
		"links":      {14, 0x6a2fe7d1},
	}, found)
}
