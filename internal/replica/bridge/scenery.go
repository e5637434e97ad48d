package bridge

import (
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/state/rewind"
)

// Triangles is nine float32s for each of the level's triangles.
func (c *Client) Triangles() []byte {
	mesh := c.core.Game().Cover().Mesh
	out := make(buffer, 0, 9*4*mesh.Len())
	for t := range mesh.All() {
		out.vector(t[:]...)
	}
	return out
}

// Boxes is six float32s for each of the level's boxes.
func (c *Client) Boxes() []byte {
	var out buffer
	for box := range c.core.Game().Cover().Boxes.All() {
		out.vector(box.Min, box.Max)
	}
	return out
}

// Ray finds the first thing in this frame on a path.
func (c *Client) Ray(from, move geom.Vec3) (rewind.Hit, bool) { return c.core.Ray(from, move) }
