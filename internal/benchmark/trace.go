package benchmark

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/base/measure"
	"github.com/retick/retick/internal/benchmark/tracefile"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/tick"
	"github.com/retick/retick/internal/transport/link"
	"github.com/retick/retick/netsys"
)

// TraceReport is the result of Trace.
type TraceReport struct {
	Ticks            int             `json:"ticks"`
	Entities         int             `json:"entities"`
	PayloadBytes     measure.Summary `json:"payload_bytes"`
	EncodeMS         measure.Summary `json:"encode_ms"`
	MaxPositionError float64         `json:"max_position_error_m"`
	DeferredShare    float64         `json:"deferred_share"`
	// TraceLinkReport is nil unless the trace was also played over a link.
	*TraceLinkReport
}

const (
	// MaxTraceAge is the oldest baseline that is kept at a trace's rate.
	MaxTraceAge = 32
	// MaxTracePairs bounds clients times entities, and with it the memory of the decoders.
	MaxTracePairs = 1 << 20

	// traceWarmUp is the ticks that go to sending the world for the first time, and are not counted.
	traceWarmUp = 5
	// traceRoom is a default datagram, less the seal and a typical head of an update.
	traceRoom = 8 * (link.DefaultDatagram - link.Overhead - 16)
)

type tracked struct {
	Body     *components.Transform
	Velocity *components.Velocity
	Health   *components.Health
	Flags    *components.Flags
}

// A poser moves a world as a trace says.
type poser struct {
	world    *ecs.World
	view     *ecs.View[tracked]
	entities []ecs.Entity // by the trace's number; zero while it has no row
}

// A replayer runs a trace through a server's history and serializer.
type replayer struct {
	*poser
	pipeline *tick.Pipeline
	game     *game.Game
}

type traceClient struct {
	acks    snapshot.AckState
	decoder *snapshot.Decoder
	packet  bitio.Writer
	age     history.Tick
}

// Trace plays recorded movement through the quantizer, the history and the serializer to clients that see
// every entity and acknowledge age ticks late, and decodes what each gets.
func Trace(ctx context.Context, t *tracefile.Trace, age, clientCount int) (*TraceReport, error) {
	p, err := newReplayer(t.Entities)
	if err != nil {
		return nil, err
	}
	h := p.game.History()
	encoder, clients := snapshot.NewEncoder(h, snapshot.ForClients(0)), make([]traceClient, clientCount)
	for i := range clients {
		clients[i].decoder = snapshot.NewDecoder(p.game.Schema(), h.Rate, snapshot.ForClients(0))
	}
	r := &TraceReport{Ticks: len(t.Ticks), Entities: t.Entities}
	var bytes, times measure.Series
	var due, deferred int
	for tick, rows := range t.Ticks {
		if ctx.Err() != nil {
			return nil, errors.New("interrupted")
		}
		p.pose(rows)
		start := time.Now()
		report := p.encode(encoder, clients, history.Tick(age))
		spent := time.Since(start)
		// A trace too short to warm up is counted whole.
		counted := tick >= traceWarmUp || len(t.Ticks) <= traceWarmUp
		if counted {
			times.Add(milliseconds(spent))
			due, deferred = due+report.Due, deferred+report.Deferred
		}
		for i := range clients {
			worst, err := p.decode(&clients[i], rows)
			if err != nil {
				return nil, fmt.Errorf("decoding tick %d of the trace: %w", tick, err)
			}
			if r.MaxPositionError = max(r.MaxPositionError, worst); counted {
				bytes.Add(float64(len(clients[i].packet.Bytes())))
			}
		}
	}
	r.PayloadBytes, r.EncodeMS, r.DeferredShare = bytes.Summary(), times.Summary(), measure.Share(deferred, due)
	return r, nil
}

func newReplayer(entities int) (p *replayer, err error) {
	p = &replayer{}
	p.game, err = game.New(session.Config{}.WithDefaults().Config, func(g *game.Game) { p.poser = newPoser((*netsys.Game)(g), entities) })
	if err == nil {
		p.pipeline = tick.New(p.game, tick.Config{})
	}
	return p, err
}

// newPoser declares the components that a trace has.
func newPoser(g *netsys.Game, entities int) *poser {
	netsys.Replicate[components.Transform](g)
	netsys.Replicate[components.Velocity](g)
	netsys.Replicate[components.Health](g)
	netsys.Replicate[components.Flags](g)
	return &poser{world: g.World(), view: ecs.NewView[tracked](g.World()), entities: make([]ecs.Entity, entities)}
}

func (p *poser) pose(rows []tracefile.Row) {
	vector := func(v [3]float64) geom.Vec3 { return geom.Vec3{X: float32(v[0]), Y: float32(v[1]), Z: float32(v[2])} }
	angle := func(degrees float64) geom.Angle { return geom.Degrees(float32(math.Remainder(degrees, 360))) }
	for number := range p.entities {
		e := &p.entities[number]
		if len(rows) == 0 || rows[0].Entity != number {
			p.world.Despawn(*e)
			*e = 0
			continue
		}
		if *e == 0 {
			*e, _ = p.view.Spawn()
		}
		row, _ := p.view.Get(*e)
		*row.Body = components.Transform{Position: vector(rows[0].Position), Yaw: angle(rows[0].Yaw), Pitch: angle(rows[0].Pitch)}
		row.Velocity.Linear, row.Health.Points, row.Flags.Bits = vector(rows[0].Velocity), rows[0].Health, components.Flag(rows[0].Flags)
		rows = rows[1:]
	}
}

// encode is all that a server does for one tick of a trace.
func (p *replayer) encode(encoder *snapshot.Encoder, clients []traceClient, age history.Tick) (total snapshot.Report) {
	p.pipeline.Advance(&game.Turn{})
	encoder.Begin()
	h := p.game.History()
	for i := range clients {
		c := &clients[i]
		c.acks.Ack(encoder, snapshot.Ack{Tick: h.Now() - age})
		c.age = c.acks.Age(encoder)
		c.packet.Reset()
		report := c.acks.Write(&c.packet, encoder, snapshot.Interest{Relevant: h.Alive()}, traceRoom)
		total.Due, total.Deferred = total.Due+report.Due, total.Deferred+report.Deferred
	}
	return total
}

// decode returns the largest error on any axis among the entities that the packet vouches for.
func (p *replayer) decode(c *traceClient, rows []tracefile.Row) (worst float64, err error) {
	now, r := p.game.Now(), bitio.NewReader(c.packet.Bytes())
	coverage, err := c.decoder.Read(&r, now, c.age)
	if err != nil {
		return 0, err
	}
	c.decoder.Commit(now)
	for _, row := range rows {
		e := p.entities[row.Entity]
		var state history.State
		if int(e.Index()) < len(c.decoder.Tracks) {
			state = c.decoder.Tracks[e.Index()].Newest()
		}
		held := state.Exists() && state.Generation() == e.Generation()
		if coverage != snapshot.Complete && (!held || state.Tick() != now) {
			continue
		}
		if !held {
			return 0, errors.New("an entity is missing")
		}
		at := p.game.Schema().Layout(state.LayoutID()).Position.Vector(state.Words())
		for axis, got := range []float32{at.X, at.Y, at.Z} {
			worst = max(worst, math.Abs(float64(got)-row.Position[axis]))
		}
	}
	return worst, nil
}
