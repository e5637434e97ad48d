package replay

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/recording"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/tick"
)

// Why a recording cannot be verified.
var (
	ErrOtherGame  = errors.New("the recording cannot be simulated by this program")
	ErrIncomplete = errors.New("the recording continues a session, and cannot be simulated without all its earlier files")
)

// A Result is the result of Verify.
type Result struct {
	// Ticks is how many were simulated.
	Ticks           int         `json:"ticks"`
	FirstDivergence *Divergence `json:"first_divergence"`
	// FinalChecksum covers every simulated tick: all replicated states, and the players' bit for bit.
	FinalChecksum string `json:"final_checksum"`
}

// Verify simulates a recording again from its inputs, after the earlier files of its session, and compares every tick
// with what was recorded. It stops at the first that differs, and at damage, since every tick builds on all before it.
// If the game fails, as it should where the recording says that it did, that is the error.
func Verify(ctx context.Context, r *recording.Reader, setup func(*game.Game), version string) (v Result, err error) {
	if r.GameVersion != version {
		return v, fmt.Errorf("%w: it is of version %q of the game, and this is %q", ErrOtherGame, r.GameVersion, version)
	}
	earlier, err := r.Earlier()
	if err != nil {
		return v, fmt.Errorf("%w: %w", ErrIncomplete, err)
	}
	c := comparison{setup: setup}
	// The inputs come from a file, and may be ones that the game never expected.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the game failed after %d ticks: %v", c.result.Ticks, cause)
		}
		v = c.result
		v.FinalChecksum = fmt.Sprintf("%016x", c.checksum)
	}()
	for _, path := range earlier {
		if err := c.followFile(ctx, path); err != nil {
			return v, err
		}
	}
	return v, c.follow(ctx, r)
}

// start sets the game up as a session's first file says.
func (c *comparison) start(r *recording.Reader) error {
	g, err := game.New(r.Config(), c.setup)
	if err != nil {
		return err
	}
	if ours, theirs := g.Schema().Hash(), r.Schema.Hash(); ours != theirs {
		return fmt.Errorf("%w: both are version %q, but its schema is %016x and this one's is %016x", ErrOtherGame, r.GameVersion, theirs, ours)
	}
	if g.Schema().MessagesHash() != r.Schema.MessagesHash() {
		return fmt.Errorf("%w: both are version %q, but they declare different messages", ErrOtherGame, r.GameVersion)
	}
	if err := r.CheckLevels(g.Scenery()); err != nil {
		return fmt.Errorf("%w: %w", ErrOtherGame, err)
	}
	c.game, c.pipeline, c.recorded = g, tick.New(g, tick.Config{}), history.New(r.Schema, r.Rate(), r.Start)
	return nil
}

func (c *comparison) followFile(ctx context.Context, path string) error {
	r, file, err := recording.Open(path)
	if err == nil {
		defer func() { _ = file.Close() }() // it was only read
		if err := c.follow(ctx, r); err != nil {
			return err
		}
		err = r.Damage()
	}
	if err != nil {
		return fmt.Errorf("%w: %s: %w", ErrIncomplete, path, err)
	}
	return nil
}

// follow simulates up to the end of one file.
func (c *comparison) follow(ctx context.Context, r *recording.Reader) error {
	if c.game == nil {
		if err := c.start(r); err != nil {
			return err
		}
	}
	goesOn := func() bool { return c.result.FirstDivergence == nil && ctx.Err() == nil }
	for ; goesOn() && c.game.Now() < r.Start; c.result.Ticks++ {
		c.pipeline.Advance(&game.Turn{}) // the session was idle
	}
	for frame := range r.Frames(0, recording.WithEntities) {
		if frame.Tick != c.game.Now()+1 || !goesOn() {
			break
		}
		c.pipeline.Advance(&frame.Turn)
		frame.Apply(c.recorded)
		c.result.Ticks, c.result.FirstDivergence = c.result.Ticks+1, c.compare(&frame.Frame)
	}
	if failure := r.Failure(); failure != nil && failure.Tick == c.game.Now()+1 && goesOn() {
		c.pipeline.Advance(&failure.Turn)
		c.result.FirstDivergence = &Divergence{Tick: failure.Tick, Component: "(failure)", Recorded: strconv.Quote(failure.Reason), Simulated: "none"}
	}
	return ctx.Err()
}

type comparison struct {
	setup    func(*game.Game)
	pipeline *tick.Pipeline
	result   Result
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
