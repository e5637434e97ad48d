package benchmark

import (
	"slices"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/base/measure"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/replica"
	"github.com/retick/retick/internal/state/history"
)

// A predictionMeter adds up what clients say of their prediction, and checks what they draw against the truth.
type predictionMeter struct {
	entities, corrections, jumps, replayed, delays, errors measure.Series
	compared, mispredicted, frames, stalled                int

	// unscored is what has been drawn at a time that the server has yet to reach.
	unscored []forecast
	awake    []ecs.Entity
}

// A forecast is where a frame drew a predicted entity.
type forecast struct {
	entity ecs.Entity
	drawn  geom.Vec3
	// when is the time that was drawn, and the snapshot that it was predicted from.
	when history.RenderTime
}

func (m *predictionMeter) measure(c *replica.Client) {
	if c.Status() == replica.Connecting {
		return
	}
	predicted := c.Stats().PredictedEntities
	m.entities.Add(float64(predicted))
	m.add(c.Prediction())
	if !c.Game().Rules().Rollback.On || predicted == 0 {
		return // without shared prediction an input has no fixed tick, so there is no time to compare at
	}
	when := history.RenderTime{At: c.PredictedTime(), From: c.Tick(), To: c.Tick()}
	m.awake = c.AppendAwake(m.awake[:0])
	for _, e := range m.awake {
		if pose, placed := c.Game().Space().Pose(e); placed && c.Predicted(e) && e.Index() >= game.LocalIndexes {
			m.unscored = append(m.unscored, forecast{e, pose.Position, when})
		}
	}
}

func (m *predictionMeter) add(frame *replica.PredictionReport) {
	if m.frames++; frame.Stalled {
		m.stalled++
	}
	if frame.Compared {
		if m.compared++; frame.Mispredicted {
			m.mispredicted++
		}
	}
	if frame.RolledBack {
		m.replayed.Add(float64(frame.Replayed))
	}
	for _, c := range frame.Corrections {
		if !c.Teleport {
			m.corrections.Add(float64(c.Distance))
		}
	}
	for _, jump := range frame.Jumps {
		m.jumps.Add(float64(jump))
	}
	for _, delay := range frame.InputDelays {
		m.delays.Add(milliseconds(delay))
	}
}

// score follows a tick.
func (m *predictionMeter) score(g *game.Game, t *truth) {
	m.unscored = slices.DeleteFunc(m.unscored, func(f forecast) bool {
		if f.when.At.Tick() >= t.now {
			return false
		}
		if _, placed := g.Space().Pose(f.entity); placed {
			// The truth may not follow it yet, since a client can move what has always been at rest on the server.
			if actual, ok := t.position(t.follow(g.History(), f.entity), &f.when); ok {
				m.errors.Add(float64(f.drawn.Distance(actual.position)))
			}
		}
		return true
	})
}

func (m *predictionMeter) report(r *NetReport) {
	r.PredictedPerClient, r.MispredictedShare = m.entities.Summary().Mean, measure.Share(m.mispredicted, m.compared)
	r.Correction, r.DrawnJump, r.PredictedError = m.corrections.Summary(), m.jumps.Summary(), m.errors.Summary()
	r.StalledShare = measure.Share(m.stalled, m.frames)
	r.RollbackTicks, r.InputDelayMS = m.replayed.Summary(), m.delays.Summary()
}
