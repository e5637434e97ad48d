package game

import (
	"github.com/retick/retick/geom"
	"github.com/retick/retick/netsys"
)

// Input is a player's controls.
type Input struct {
	// Steer is the direction, with a length of 1 for full speed.
	Steer geom.Vec2 `net:"min=-1,max=1,step=0.02"`
	Split bool      `net:"or"`
}

// Head is on the cell that a player steers.
type Head struct {
	// Pieces counts the player's other cells.
	Pieces uint8
	// Rest is the seconds until it can split again.
	Rest float32
}

const (
	splitMass = 36
	maxPieces = 7
	splitRest = 0.4
)

type head struct {
	Place  *Place
	Motion *Motion
	Cell   *Cell
	Head   *Head
}

// steer is the predicted step: it runs at once on the player's client, and again on the server.
func (b *blobs) steer(s netsys.Step, in Input, h head) {
	cell{h.Place, h.Motion, h.Cell}.drive(in.Steer.Limit(1).Scale(h.Cell.speed()), agility, s.Dt)
	h.Head.Rest = max(h.Head.Rest-s.Dt, 0)
	if in.Split && in.Steer != (geom.Vec2{}) && h.canSplit() {
		b.split(s, h, in.Steer.Normalize())
	}
}

func (h head) canSplit() bool {
	return h.Cell.Mass >= splitMass && h.Head.Pieces < maxPieces && h.Head.Rest == 0
}

// split throws half of the head. The player sees a predicted spawn fly until the server's piece takes over.
func (b *blobs) split(s netsys.Step, h head, direction geom.Vec2) {
	p := b.thrower.Spawn(s)
	p.Cell.Mass = h.Cell.Mass / 2
	h.Cell.Mass -= p.Cell.Mass
	*p.Place, p.Motion.Velocity = *h.Place, direction.Scale(throwSpeed)
	h.Head.Pieces, h.Head.Rest = h.Head.Pieces+1, splitRest
}

// halt stops the head of a player who has fallen silent, since no step will.
func (b *blobs) halt(p *netsys.Player) {
	if h, ok := b.heads.Get(p.Controlled()); ok {
		*h.Motion = Motion{}
	}
}
