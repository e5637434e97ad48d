package bridge

import (
	"time"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/replica"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
)

// A frame is these numbers, which world.js reads. Each list is its length and then its items.
//
//	status, player, team, controlled, followed, viewpoint, server time, render time
//	list of vanished ids
//	list of (predicted spawn, entity)
//	list of changed entities: id, owner, team, stale, predicted, placed, the server's x, y, z, list of (component, value)
//	list of (event, value)
//	list of cues, and list of cancelled cues: cue, entity, value
//	list of corrections: entity, size, teleport
//	list of shots: weapon, from, move
func (c *Client) writeFrame() {
	core := c.core
	c.out.add(float64(core.Status()), float64(core.Player()), float64(core.Team()),
		id(core.Controlled()), id(core.Followed()), id(core.Viewpoint()), millis(core.ServerTime()), millis(core.ViewTime()))
	c.out.add(float64(len(core.Vanished())))
	for _, e := range core.Vanished() {
		c.out.add(id(e))
	}
	c.out.add(float64(len(core.Replaced())))
	for _, r := range core.Replaced() {
		c.out.add(id(r.Predicted), id(r.Entity))
	}
	c.writeEntities()
	c.writeEvents()
	played, cancelled := core.Cues()
	c.writeCues(played)
	c.writeCues(cancelled)
	c.writeCorrections()
	c.writeShots()
}

func millis(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// writeEntities looks only at those that may have changed, so an idle one costs nothing.
func (c *Client) writeEntities() {
	world := c.core.Game().State().World
	if c.awake = append(c.awake, c.core.Appeared()...); !c.told {
		c.told, c.awake = true, c.core.AppendEntities(c.awake[:0])
	}
	list := c.out.beginList()
	for _, e := range c.awake {
		if table, row, alive := world.Locate(store.Entity(e)); alive {
			c.out.count(list)
			c.writeEntity(e, table, row)
		}
	}
}

func (c *Client) writeEntity(e ecs.Entity, table *store.Table, row int) {
	ids := c.core.Game().Rules().Components
	c.out.add(id(e), float64(c.core.Owner(e)), float64(c.core.TeamOf(e)), flag(c.core.Status() == replica.Playing && c.core.Stale(e)))
	c.out.add(flag(c.core.Predicted(e)))
	c.writeServerPosition(e)
	list := c.out.beginList()
	for component, t := range c.types().components {
		if stored := ids[component]; table.Has(stored) {
			c.out.count(list)
			c.out.add(float64(component))
			c.values.write(&c.out, t, table.Pointer(stored, row))
		}
	}
}

func (c *Client) writeServerPosition(e ecs.Entity) {
	state := c.core.Newest(e)
	if state == nil {
		c.out.add(0, 0, 0, 0)
		return
	}
	position := &c.core.Game().Schema().Layout(state.LayoutID()).Position
	c.out.add(flag(position.Len > 0))
	c.out.addVector(position.Vector(state.Words()))
}

func (c *Client) writeEvents() {
	c.out.add(float64(len(c.core.Events())))
	for _, event := range c.core.Events() {
		place := c.types().places[event.Type]
		c.out.add(float64(place))
		c.values.write(&c.out, c.types().events[place], c.valueOf(event))
	}
}

func (c *Client) writeCues(cues []replica.Event) {
	c.out.add(float64(len(cues)))
	for _, cue := range cues {
		place := c.types().places[cue.Type]
		e, _ := game.CueKey(cue.Words)
		c.out.add(float64(place), id(e))
		c.values.write(&c.out, c.types().cues[place], c.valueOf(cue))
	}
}

func (c *Client) valueOf(event replica.Event) schema.Value {
	t := c.core.Game().Schema().Events[event.Type]
	value := c.values.blank(t)
	t.Dequantize(value, event.Words)
	return value
}

func (c *Client) writeCorrections() {
	corrections := c.core.Prediction().Corrections
	c.out.add(float64(len(corrections)))
	for _, correction := range corrections {
		c.out.add(id(correction.Entity), float64(correction.Size), flag(correction.Teleport))
	}
}

func (c *Client) writeShots() {
	fired := c.core.Fired()
	c.out.add(float64(len(fired)))
	for _, shot := range fired {
		c.out.add(float64(len(shot.Weapon.Name)))
		for _, b := range []byte(shot.Weapon.Name) {
			c.out.add(float64(b))
		}
		c.out.addVector(shot.Path.From)
		c.out.addVector(shot.Path.Move)
	}
}
