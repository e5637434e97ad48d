package recording_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/examples/arena"
	"github.com/retick/retick/internal/benchmark"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/recording"
	"github.com/retick/retick/internal/recording/replay"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/state/shots"
	"github.com/retick/retick/internal/tick/stream"
)

// Commit 4afb71d wrote these two files, and its reader gave the figures below. Neither is ever made again.
// Both are matches of bots on the virtual clock that are played to their end, with 8% loss in bursts, an outage,
// a crashed client, a cheating one, a late join, a goodbye and a kick.
const (
	// arenaPin is 21 players and 150 props in the arena, at 20 Hz.
	arenaPin = "testdata/version1-arena.retick"
	// samplerPin adds to the arena what that lacks: 39 components with every kind of field and audience, flat
	// positions, values out of range, steady drifts, components that come and go, messages from outside, events
	// about an entity, and two more weapons. It runs at 30 Hz, across tick 2^32.
	samplerPin = "testdata/version1-sampler.retick"
)

// carsPin is in version 2, and was written by the commit that added it. It is never made again either. Three bots play
// cartest at 60 Hz with 5% loss, and predict the ball only nearby, so that their shots have targets of both kinds.
const carsPin = "testdata/version2-cars.retick"

// depotPin is in version 3, and was written by the commit that added it. One player is in the depot, with slices and maps for
// each audience, spilled components, calls, and a change of level.
const depotPin = "testdata/version3-depot.retick"

func openPin(t testing.TB, path string) *recording.Reader {
	t.Helper()
	r, file, err := recording.Open(path)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, file.Close()) })
	return r
}

// tallyAll covers every value that a file stores. It names each, so that a new field changes no figure.
func tallyAll(t *testing.T, r *recording.Reader, detail recording.Detail) tallies {
	t.Helper()
	found := tallies{}
	for frame := range r.Frames(0, detail) {
		found.add("ticks", frame.Tick, frame.Key)
		for _, e := range frame.Entities {
			found.add(map[bool]string{false: "states", true: "removals"}[e.Generation == 0], frame.Tick, e.Index, e.Generation, e.Mask, e.Words)
		}
		for _, v := range frame.Viewpoints {
			found.add("viewpoints", v.Player, uint64(v.Entity))
		}
		for _, l := range frame.Links {
			found.add("links", l.Player, l.Connected, int64(l.RTT), l.Loss, l.BytesPerSecond)
		}
		for i := range frame.Shots {
			found.addShot(&frame.Shots[i])
		}
		found.addBulk(r.Schema, frame)
		found.addInputs(frame)
		found.addEvents(t, r.Schema, frame)
	}
	require.NoError(t, r.Damage())
	assert.False(t, r.Truncated)
	return found
}

// addBulk spells each blob out, so that the figures hold its meaning and not only its bytes.
func (t tallies) addBulk(s *schema.Schema, frame *stream.RecordedFrame) {
	var blobs []string
	for _, b := range frame.Blobs {
		blobs = append(blobs, fmt.Sprint(b.Key, b.Tick, maps.Collect(s.BulkForm(b.Key.Component).Leaves(b.Blob.Bytes))))
	}
	for _, blob := range slices.Sorted(slices.Values(blobs)) {
		t.add("blobs", blob)
	}
	if l := frame.Level; l.Next > 0 || l.Switches > 0 {
		t.add("levels", frame.Tick, l.Current, l.Next, l.Switches)
	}
	for _, r := range frame.Turn.Replies {
		t.add("replies", r.ID, uint8(r.Status), r.Body)
	}
}

func (t tallies) addInputs(frame *stream.RecordedFrame) {
	kinds := map[game.ChangeKind]string{game.Join: "joins", game.Disconnect: "disconnects", game.Reconnect: "reconnects", game.Leave: "leaves"}
	for _, c := range frame.Turn.Changes {
		kind := kinds[c.Kind]
		if c.Kicked {
			kind = "kicks"
		}
		t.add(kind, frame.Tick, c.Player, c.Account, c.Data)
	}
	for _, m := range frame.Turn.Moves {
		a, v := m.Aim, m.Aim.RenderTime
		t.add("moves", m.Player, m.Number, m.Input, m.MadeUp, m.Unforeseen, v.At, v.From, v.To, v.Fade, v.FadeWeight, a.Requested, a.Clamp, a.Placed, a.Origin)
	}
	for _, m := range frame.Turn.Commands {
		t.add("commands", m.Player, m.Type, m.Words)
	}
	for _, m := range frame.Turn.Messages {
		t.add("messages", m.Player, m.Type, m.Words)
	}
}

// addEvents decodes each event as the inspector and replay verify do.
func (t tallies) addEvents(test *testing.T, s *schema.Schema, frame *stream.RecordedFrame) {
	for _, e := range frame.Events {
		kind, tick, words, ok := game.ReadEvent(s, e.Message, frame.Tick, nil)
		require.True(test, ok)
		audience := "events for all"
		if e.To != 0 {
			audience = "events for a player"
		} else if e.About != 0 {
			audience = "events about an entity"
		}
		t.add(audience, e.To, uint64(e.About), kind, tick, words)
	}
}

func (t tallies) addShot(s *shots.Record) {
	v, h := s.RenderTime, s.Hit
	values := []any{
		s.ID, s.Tick, s.Player, s.Account, s.Weapon, s.Input, s.Projectile, s.Launch,
		int64(s.Arrival), int64(s.Applied), int64(s.Requested), int64(s.Used), s.Clamp, v.At, v.From, v.To, v.Fade, v.FadeWeight,
		int64(s.RTT), s.Loss, s.Path.From, s.Path.Move, s.Path.Radius, s.OriginError, s.Excused, s.Heading,
		s.Refusal, s.Met, uint64(h.Entity), h.Part, h.Point, h.Normal, h.Distance, h.Gone,
	}
	for _, target := range s.Targets[:s.TargetCount] {
		for _, b := range []rewind.Body{target.Past, target.Present} {
			values = append(values, uint64(b.Entity), b.Pose.Position, int(b.Pose.Yaw), b.Pose.Rotation, b.Set, b.Solid, target.Exists)
		}
		if target.Predicted {
			t.add("predicted targets", s.ID, uint64(target.Past.Entity))
		}
	}
	t.add(fmt.Sprint("shots ", s.Outcome), values...)
}

var pinned = map[string]tallies{
	depotPin: {
		"blobs":                  {937, 0xa5bec0c5},
		"commands":               {2, 0x9c54a45e},
		"events about an entity": {16, 0x515b719d},
		"events for a player":    {1, 0x930ca469},
		"joins":                  {1, 0xd1499ddc},
		"levels":                 {22, 0x8cdddf2b},
		"links":                  {7, 0x0f8af2e3},
		"messages":               {1, 0xdafd1c56},
		"moves":                  {138, 0xd2992571},
		"removals":               {4, 0x34707682},
		"replies":                {4, 0x087c2569},
		"states":                 {610, 0x6129e397},
		"ticks":                  {143, 0xa5fecfb4},
		"viewpoints":             {142, 0xf27f59bc},
	},
	carsPin: {
		"events about an entity": {3, 0x3b7a8375},
		"joins":                  {3, 0x7a3af3d8},
		"links":                  {24, 0x044773cd},
		"moves":                  {1407, 0x804920c3},
		"predicted targets":      {9, 0x8cec12cf},
		"shots met_nothing":      {9, 0x4b782942},
		"shots struck":           {35, 0x5a123d96},
		"states":                 {2114, 0x10dbbb57},
		"ticks":                  {481, 0xb8ffcc26},
		"viewpoints":             {1407, 0xf6e198a8},
	},
	arenaPin: {
		"commands":              {14, 0x74764cab},
		"disconnects":           {2, 0x54eeec1a},
		"events for a player":   {358, 0x635ad2da},
		"events for all":        {31, 0xa46790e7},
		"joins":                 {21, 0x12bc9653},
		"kicks":                 {1, 0xb76a31af},
		"leaves":                {2, 0xacce110c},
		"links":                 {230, 0x37956bba},
		"moves":                 {4475, 0x7e176053},
		"reconnects":            {1, 0xbb2a7191},
		"removals":              {17, 0xdbb14308},
		"shots launched":        {13, 0x5c2eae3c},
		"shots met_level":       {157, 0x4ceb378c},
		"shots met_nothing":     {13, 0xf1edad45},
		"shots refused_by_game": {4, 0xc07e4970},
		"shots struck":          {115, 0x7b6dcf73},
		"states":                {10012, 0x1ec177bd},
		"ticks":                 {251, 0x957e402f},
		"viewpoints":            {4719, 0x48bd26cf},
	},
	samplerPin: {
		"commands":                 {39, 0x440107f3},
		"disconnects":              {2, 0x2989079d},
		"events about an entity":   {29, 0xa74972bb},
		"events for a player":      {161, 0x95ef3c42},
		"events for all":           {20, 0x54b05e80},
		"joins":                    {7, 0x8baf5d29},
		"kicks":                    {2, 0x0963ee8f},
		"leaves":                   {2, 0xad56e858},
		"links":                    {47, 0x81d800cb},
		"messages":                 {9, 0x1200ab56},
		"moves":                    {1247, 0x2cb669f2},
		"reconnects":               {1, 0x2e93831b},
		"removals":                 {11, 0x1cd65df7},
		"shots launched":           {3, 0x349af72d},
		"shots met_level":          {84, 0x28ad3910},
		"shots met_nothing":        {40, 0xd05a8592},
		"shots refused_as_clamped": {5, 0x1776ebef},
		"shots struck":             {23, 0xb16717a7},
		"shots target_gone":        {1, 0xac269c66},
		"shots target_spared":      {1, 0xa3f0f793},
		"states":                   {7562, 0x123585ef},
		"ticks":                    {263, 0x7543442e},
		"viewpoints":               {1461, 0x9a060f90},
	},
}

func TestReleasedRecordingsReadAsTheyDidAtTheirRelease(t *testing.T) {
	for path, want := range pinned {
		assert.Equal(t, want, tallyAll(t, openPin(t, path), recording.WithEntities), path)
	}
}

func TestPassingOverTheEntitiesLeavesTheRestTheSame(t *testing.T) {
	want := maps.Clone(pinned[samplerPin])
	delete(want, "states")
	delete(want, "removals")
	assert.Equal(t, want, tallyAll(t, openPin(t, samplerPin), recording.WithoutEntities))
}

// The rules of the arena are pinned here too. If they must change, keep a copy of "arena 2" for this test.
func TestReleasedMatchSimulatesAsItWasPlayed(t *testing.T) {
	r := openPin(t, arenaPin)
	result, err := replay.Verify(t.Context(), r, benchmark.WithProps(arena.Setup, r.Props), arena.Version)
	require.NoError(t, err)
	assert.Nil(t, result.FirstDivergence)
	assert.Equal(t, 251, result.Ticks)
	assert.Equal(t, "68c75706661cfda4", result.FinalChecksum)
}
