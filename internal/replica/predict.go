package replica

import (
	"time"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/store"
)

// prediction is the inputs that the server has yet to confirm, and where each left the player.
type prediction struct {
	ring []predicted // by input number
	// applied is the last input that the server has applied, and newest the last one made.
	applied, newest int64
	// fraction is how far the entity is drawn from the state before the newest toward the newest.
	fraction float32
	// error is what is left to blend of the corrections.
	error nudge
	// confirmed is the header of the last exact state that the server sent.
	confirmed [game.ExactHeader]int32
	move      game.Move
}

type predicted struct {
	input wire.Input
	// exact and position are the entity after the input.
	exact    []int32
	position geom.Vec3
	// unsure marks a step that depended on something that the server may have seen otherwise.
	unsure bool
}

// The ring holds at least this many inputs, and this much time.
const (
	minInputs    = 128
	minInputTime = 2 * time.Second
)

func (p *prediction) init(g *game.Game, first int64) {
	p.ring = make([]predicted, max(minInputs, int(g.Terms().Rate.Ticks(minInputTime))))
	exact, input := g.ExactWords(), len(g.Inputs().Words)
	words := make([]int32, len(p.ring)*(exact+input))
	for i := range p.ring {
		p.ring[i].exact, p.ring[i].input.Words, words = words[:exact:exact], words[exact:exact:exact+input], words[exact+input:]
	}
	p.applied, p.newest = first, first
}

func (p *prediction) at(input int64) *predicted {
	size := int64(len(p.ring))
	return &p.ring[(input%size+size)%size]
}

// room is how many more inputs can be made before one is confirmed.
func (p *prediction) room() int64 { return int64(len(p.ring)) - 2 - (p.newest - p.applied) }

// Controlled is the entity that the player's inputs move, as of the newest update, or zero.
func (c *Client) Controlled() ecs.Entity {
	if !c.hasSnapshot || c.Spectating() {
		return 0
	}
	if e := game.ExactEntity(c.exact); e.Index() >= game.LocalIndexes {
		return e
	}
	return 0
}

// Inputs is the number of the last input made.
func (c *Client) Inputs() int64 { return c.predict.newest }

// step makes the inputs that are due, and applies each at once.
func (c *Client) step() {
	p := &c.predict
	due := c.inputsDue()
	if due > 0 {
		c.game.LoadExact(c.mirror.controlled, p.at(p.newest).exact)
		p.fraction = 0
	}
	for ; due > 0; due-- {
		p.newest++
		in := &p.at(p.newest).input
		c.controls.next(in, due == 1)
		c.obeySwitches(in)
		if c.config.Tamper != nil {
			c.config.Tamper(nil, in)
		}
		launched := len(c.game.Launches())
		c.apply(p.newest, false)
		c.stepStandIns(c.game.Launches()[launched:])
	}
	if c.pace.paused || !c.pace.started {
		c.controls.drop()
	}
	c.controls.endFrame()
}

// apply runs one input's steps on the entity as the world holds it, and keeps the result.
func (c *Client) apply(number int64, replay bool) {
	p, e := &c.predict, c.mirror.controlled
	entry := p.at(number)
	entry.unsure = true
	if c.mirror.world.Alive(store.Entity(e)) {
		in := &entry.input
		p.move = game.Move{Player: c.player, Number: number, Input: in.Words, Aim: game.Aim{View: in.View, Origin: in.Origin, Placed: in.Placed}}
		entry.unsure = c.game.Apply(&p.move, e, replay)
	}
	c.keep(entry)
}

func (c *Client) keep(entry *predicted) {
	c.game.SaveExact(c.mirror.controlled, entry.exact)
	pose, _ := c.game.Pose(c.mirror.controlled)
	entry.position = pose.Position
}

// drawPredicted draws the player's entity between its last two states, so that it moves smoothly at any
// frame rate.
func (c *Client) drawPredicted() {
	p, e := &c.predict, c.mirror.controlled
	// A clock that is set back must not walk the player backward.
	p.fraction = max(p.fraction, c.phase())
	c.game.BlendExact(e, p.at(p.newest-1).exact, p.at(p.newest).exact, p.fraction)
	if p.error.left > 0 {
		if pose, ok := c.game.Pose(e); ok {
			pose.Position = pose.Position.Add(p.error.offset)
			c.game.SetPose(e, &pose)
		}
		p.error.shrink(c.dt)
	}
	if c.config.NoPrediction {
		c.drawConfirmed()
	}
	c.drawStandIns()
	// Controls that are not set again stay held, and are then aimed at this frame.
	c.stampControls()
}
