package replica

import (
	"math"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/schema"
)

// An inputSampler merges the frames of a tick into one input, and loses nothing on the way.
type inputSampler struct {
	plan *schema.Inputs
	// held is the controls as last set, with the render time that they were set at.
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

func newInputSampler(plan *schema.Inputs) inputSampler {
	n := len(plan.Words)
	s := inputSampler{plan: plan, gathered: make([]int32, n), pressed: make([]int32, n), scratch: make([]int32, n)}
	s.held.Blank(n, 0)
	s.release()
	return s
}

func (s *inputSampler) release() { s.plan.Release(s.held.Words) }

// set takes this frame's value of the schema's input type with that index.
func (s *inputSampler) set(t *schema.Type, input int, value schema.Value) {
	start, triggered := s.plan.Start[input], false
	t.Quantize(value, s.scratch)
	for i := start; i < start+len(t.Words); i++ {
		word, v := &s.plan.Words[i], s.scratch[i-start]
		switch word.Merge {
		case schema.Sum:
			if v == math.MaxInt32 || v == -math.MaxInt32 {
				// It was infinite, and carrying the rest over would go on for ever.
				v = min(max(v, word.Min), word.Max)
			}
			s.gathered[i] = int32(min(max(int64(s.gathered[i])+int64(v), -1<<30), 1<<30))
		case schema.Or:
			down := v &^ s.held.Words[i]
			s.gathered[i], s.pressed[i], s.held.Words[i] = s.gathered[i]|down, s.pressed[i]|down, v
			triggered = triggered || down&word.Trigger != 0
		default:
			s.held.Words[i] = min(max(v, word.Min), word.Max)
		}
	}
	// Another input type may be set after the one with the trigger, and still belongs to that frame.
	if triggered && !s.latched || s.latchedNow {
		s.aimed.Set(&s.held)
		s.latched, s.latchedNow = true, true
	}
}

func (s *inputSampler) aiming() bool {
	return s.latchedNow || !s.latched && s.plan.Triggered(s.held.Words)
}

// next makes an input. When a slow frame makes several, what was pressed in it goes into the last, since
// the others stand for time before the press. A tap so acts once, and a hold is never interrupted.
func (s *inputSampler) next(in *wire.Input, last bool) {
	in.Set(&s.held)
	aim := s.latched && (last || !s.latchedNow)
	if aim {
		in.RenderTime, in.PredictedTime, in.Origin, in.Placed = s.aimed.RenderTime, s.aimed.PredictedTime, s.aimed.Origin, s.aimed.Placed
		s.latched, s.latchedNow = false, false
	}
	for i := range in.Words {
		switch word := &s.plan.Words[i]; word.Merge {
		case schema.Sum:
			// What is beyond the range waits for the next input.
			in.Words[i] = min(max(s.gathered[i], word.Min), word.Max)
			s.gathered[i] -= in.Words[i]
		case schema.Or:
			var later int32
			if !last {
				later = s.pressed[i]
			}
			in.Words[i] = min(max((in.Words[i]|s.gathered[i])&^later, word.Min), word.Max)
			s.gathered[i] &= later
		case schema.Aim:
			if aim {
				in.Words[i] = s.aimed.Words[i]
			}
		}
	}
	if in.Placed = in.Placed && s.plan.Triggered(in.Words); !in.Placed {
		in.Origin = geom.Vec3{}
	}
}

// blank makes the input of a tick that has passed without one, in which the server lets go of the controls.
func (s *inputSampler) blank(in *wire.Input) {
	in.Set(&s.held)
	s.plan.Release(in.Words)
	in.Origin, in.Placed = geom.Vec3{}, false
}

func (s *inputSampler) endFrame() {
	clear(s.pressed)
	s.latchedNow = false
}

// drop forgets presses that could not be sent, which must not act seconds later.
func (s *inputSampler) drop() {
	clear(s.gathered)
	s.latched = false
}
