package benchmark

import (
	"slices"

	"github.com/retick/retick/internal/replica"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/rewind"
)

// scenes keeps the hitboxes of the frames in which a client aimed, oldest first, for as long as an input may fire from them.
// They are read from its world, which is what it would draw, and owe nothing to the server's history.
type scenes []scene

type scene struct {
	when history.RenderTime
	// input is the last one that was made before the frame.
	input  int64
	bodies []rewind.Body
}

// aimedScenes is how many of the latest scenes an input can name when it is made. Input delay has it fire later.
const aimedScenes = 4

func (s *scenes) capture(c *replica.Client) {
	if c.Status() != replica.Playing || !c.Aiming() {
		return
	}
	var spare []rewind.Body
	for len(*s) > aimedScenes && (*s)[aimedScenes].input <= confirmedInput(c) {
		spare, *s = (*s)[0].bodies[:0], (*s)[1:]
	}
	*s = append(*s, scene{c.RenderTime(), c.Inputs(), c.Game().Space().AppendBodies(spare, c.Controlled())})
}

func (s scenes) at(when history.RenderTime) (bodies []rewind.Body, found bool) {
	i := slices.IndexFunc(s, func(s scene) bool { return s.when == when })
	if i < 0 {
		return nil, false
	}
	return s[i].bodies, true
}
