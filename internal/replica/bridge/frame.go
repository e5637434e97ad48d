package bridge

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/replica"
	"github.com/retick/retick/internal/replica/flat"
	"github.com/retick/retick/internal/state/schema"
)

// HeadSize is that of a retick_frame. Its records follow.
const HeadSize = 88

// Frame runs one, after the core has been given the datagrams that have come. It returns a retick_frame with what changed, which
// lasts until the next call, or nothing until play has begun.
func (c *Client) Frame(now time.Duration) []byte {
	// The core holds its news back until the frame after the one in which play begins.
	begun := c.told.frames > 0 || c.core.Status() == replica.Playing
	c.awake = c.core.AppendAwake(c.awake[:0])
	if c.core.Frame(now); !begun {
		return nil
	}
	return c.report()
}

func (c *Client) report() []byte {
	c.out = c.out[:0]
	c.writeHead()
	if c.told.frames++; c.told.frames == 1 {
		c.writeParams()
		c.awake = c.core.AppendEntities(c.awake[:0])
	}
	c.writeLevels()
	c.writeEntities()
	played, cancelled := c.core.Cues()
	c.writeEvents(event, c.core.Events())
	c.writeEvents(cue, played)
	c.writeEvents(cancelledCue, cancelled)
	c.writePredictions()
	order.PutUint32(c.out, uint32(len(c.out)))
	return c.out
}

// EmptyFrame is one of a client that is still connecting.
func EmptyFrame() []byte {
	var b buffer
	b.uint32(HeadSize, HeadSize, uint32(replica.Connecting))
	b.zeros(HeadSize - len(b))
	return b
}

func (c *Client) writeHead() {
	core, terms := c.core, c.core.Game().Terms()
	c.out.uint32(0, HeadSize, uint32(core.Status()), uint32(core.Player()), uint32(core.Team()), flags(core.Spectating(), core.Arrived()))
	c.out.entity(core.Controlled(), core.Followed(), core.Viewpoint())
	c.out.float64(millis(core.ServerTime()), millis(core.ViewTime()), millis(core.FrameTime()))
	c.out.uint32(uint32(terms.Rate.Hz), uint32(terms.Rate.Every), uint32(terms.MaxPlayers), 0)
}

func (c *Client) writeParams() {
	params := c.core.Game().Terms().Params
	for _, key := range slices.Sorted(maps.Keys(params)) {
		c.out.texts(param, key, params[key])
	}
}

// writeLevels also tells of a level that begins again, or is announced again.
func (c *Client) writeLevels() {
	was, is := c.told.level, c.core.Game().State().Level.Level
	switched := c.told.frames == 1 || is.Current != was.Current || is.Switches != was.Switches
	if name := c.core.LevelName(); switched && name != "" {
		c.out.texts(level, name)
	}
	if name := c.core.NextLevel(); is != was && name != "" {
		c.out.texts(nextLevel, name)
	}
	c.told.level = is
}

func (c *Client) writeValue(k kind, t *flat.Type, e ecs.Entity, value schema.Value, size int) {
	t.Write(c.out.record(k, t.ID, e, size)[:size], value)
}

func (c *Client) writeEvents(k kind, events []replica.Event) {
	for _, happened := range events {
		var e ecs.Entity
		if k != event {
			e, _ = game.CueKey(happened.Words)
		}
		sent, t := c.core.Game().Schema().Events[happened.Type], c.Catalog().Events[happened.Type]
		value := c.valueOf(sent)
		sent.Unpack(value, happened.Words)
		c.writeValue(k, t, e, value, t.Size)
	}
}

func (c *Client) writePredictions() {
	for _, made := range c.core.Prediction().Corrections {
		payload := c.out.record(correction, 0, made.Entity, 8)
		payload.uint32(math.Float32bits(made.Distance), flags(made.Teleport))
	}
	for _, fired := range c.core.Fired() {
		payload := c.out.record(shot, 0, 0, 2*vectorSize+len(fired.Weapon.Name)+1)
		payload.vector(fired.Path.From, fired.Path.Move)
		payload.text(fired.Weapon.Name)
	}
}
