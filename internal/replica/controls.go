package replica

import (
	"math"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/schema"
)

// controls merges the frames of a tick into one input, and loses nothing on the way.
type controls struct {
	plan *schema.Inputs
	// held is the controls as last set, with the view that they were set in.
	held wire.Input
	// gathered is what the frames since the last input add up to, in the words that merge by sum or by or.
	gathered []int32
	// pressed is the buttons that went down in this frame.
	pressed []int32
	// aimed is the frame in which a trigger went down, if latched; latchedNow says that it is this frame.
	aimed               wire.Input
	latched, latchedNow bool
	scratch             []int32
}

func (k *controls) init(plan *schema.Inputs) {
	n := len(plan.Words)
	*k = controls{plan: plan, gathered: make([]int32, n), pressed: make([]int32, n), scratch: make([]int32, n)}
	k.held.Blank(n, 0)
	plan.Release(k.held.Words)
}

// SetInput takes this frame's value of one input type. It was aimed at the frame now on the screen.
func (c *Client) SetInput(input int, value schema.Value) {
	k, t := &c.controls, c.game.Schema().Inputs[input]
	start, triggered := k.plan.Start[input], false
	t.Quantize(value, k.scratch)
	for i := start; i < start+len(t.Words); i++ {
		word, v := &k.plan.Words[i], k.scratch[i-start]
		switch word.Merge {
		case schema.Sum:
			if v == math.MaxInt32 || v == -math.MaxInt32 {
				// It was infinite, and carrying the rest over would go on for ever.
				v = min(max(v, word.Min), word.Max)
			}
			k.gathered[i] = int32(min(max(int64(k.gathered[i])+int64(v), -1<<30), 1<<30))
		case schema.Or:
			down := v &^ k.held.Words[i]
			k.gathered[i], k.pressed[i], k.held.Words[i] = k.gathered[i]|down, k.pressed[i]|down, v
			triggered = triggered || down&word.Trigger != 0
		default:
			k.held.Words[i] = min(max(v, word.Min), word.Max)
		}
	}
	c.stampControls()
	// Another input type may be set after the one with the trigger, and still belongs to that frame.
	if triggered && !k.latched || k.latchedNow {
		k.aimed.Set(&k.held)
		k.latched, k.latchedNow = true, true
	}
}

// stampControls notes what the player is looking at.
func (c *Client) stampControls() {
	pose, placed := c.game.Pose(c.mirror.controlled)
	view := c.view.View
	// Once dead reckoning is at its limit the picture stands still, though the view's clock runs on.
	view.At = min(view.At, view.To.Instant()+c.rate.Reckoning())
	c.controls.held.View, c.controls.held.Origin, c.controls.held.Placed = view, pose.Position, placed
}

// Aiming reports whether the next input with a trigger down will name the frame now on the screen.
func (c *Client) Aiming() bool {
	k := &c.controls
	return k.latchedNow || !k.latched && k.plan.Triggered(k.held.Words)
}

// next makes an input. When a slow frame makes several, what was pressed in it goes into the last, since
// the others stand for time before the press. A tap so acts once, and a hold is never interrupted.
func (k *controls) next(in *wire.Input, last bool) {
	in.Set(&k.held)
	aim := k.latched && (last || !k.latchedNow)
	if aim {
		in.View, in.Origin, in.Placed = k.aimed.View, k.aimed.Origin, k.aimed.Placed
		k.latched, k.latchedNow = false, false
	}
	for i := range in.Words {
		switch word := &k.plan.Words[i]; word.Merge {
		case schema.Sum:
			// What is beyond the range waits for the next input.
			in.Words[i] = min(max(k.gathered[i], word.Min), word.Max)
			k.gathered[i] -= in.Words[i]
		case schema.Or:
			var later int32
			if !last {
				later = k.pressed[i]
			}
			in.Words[i] = min(max((in.Words[i]|k.gathered[i])&^later, word.Min), word.Max)
			k.gathered[i] &= later
		case schema.Aim:
			if aim {
				in.Words[i] = k.aimed.Words[i]
			}
		}
	}
	if in.Placed = in.Placed && k.plan.Triggered(in.Words); !in.Placed {
		in.Origin = geom.Vec3{}
	}
}

func (k *controls) endFrame() {
	clear(k.pressed)
	k.latchedNow = false
}

// drop forgets presses that could not be sent, which must not act seconds later.
func (k *controls) drop() {
	clear(k.gathered)
	k.latched = false
}
