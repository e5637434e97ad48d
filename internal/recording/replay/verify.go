package replay

import (
	"context"
	"errors"
	"fmt"

	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/recording"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/tick"
)

// ErrOtherGame says that a recording was made with other rules than the ones at hand.
var ErrOtherGame = errors.New("the recording cannot be simulated by this program")

// A Result is the result of Verify.
type Result struct {
	// Ticks is how many were simulated.
	Ticks           int         `json:"ticks"`
	FirstDivergence *Divergence `json:"first_divergence"`
	// FinalChecksum covers every simulated tick: all replicated states, and the players' bit for bit.
	FinalChecksum string `json:"final_checksum"`
}

// Verify simulates a recording again from its inputs, and compares every tick with what was recorded. It
// stops at the first that differs, and at damage, since every tick builds on all before it.
func Verify(ctx context.Context, r *recording.Reader, setup func(*game.Game), version string) (v Result, err error) {
	if r.GameVersion != version {
		return v, fmt.Errorf("%w: it is of version %q of the game, and this is %q", ErrOtherGame, r.GameVersion, version)
	}
	// The inputs come from a file, and may be ones that the game never expected.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the game failed after %d ticks: %v", v.Ticks, cause)
		}
	}()
	g, err := game.New(r.Config(), setup)
	if err != nil {
		return v, err
	}
	if ours, theirs := g.Schema().Hash(), r.Schema.Hash(); ours != theirs {
		return v, fmt.Errorf("%w: both are version %q, but its schema is %016x and this one's is %016x", ErrOtherGame, version, theirs, ours)
	}
	if g.Schema().MessagesHash() != r.Schema.MessagesHash() {
		return v, fmt.Errorf("%w: both are version %q, but they declare different messages", ErrOtherGame, version)
	}
	pipeline := tick.New(g, tick.Config{})
	c := comparison{game: g, recorded: history.New(r.Schema, r.Rate(), r.Start)}
	for frame := range r.Frames(0, recording.WithEntities) {
		if frame.Tick != g.Now()+1 || v.FirstDivergence != nil || ctx.Err() != nil {
			break
		}
		pipeline.Advance(&frame.Turn)
		frame.Apply(c.recorded)
		v.Ticks, v.FirstDivergence = v.Ticks+1, c.compare(&frame.Frame)
	}
	v.FinalChecksum = fmt.Sprintf("%016x", c.checksum)
	return v, ctx.Err()
}

type comparison struct {
	game     *game.Game
	recorded *history.History
	changed  bitset.Set
	checksum uint64
}

// absorb adds words to the checksum, as FNV does with bytes.
func (c *comparison) absorb(words ...int32) {
	for _, word := range words {
		c.checksum = (c.checksum ^ uint64(uint32(word))) * 0x100000001b3
		c.checksum ^= c.checksum >> 32
	}
}
