package inspector

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"slices"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/tick/relevance"
	"github.com/retick/retick/internal/tick/stream"
)

// The bounds of a picture.
const (
	maxDots     = 200_000
	maxSolids   = 4096
	maxAttached = 4096
	maxPlayers  = 1024
	maxName     = 64
)

// A picture is one moment. Entities are too many for JSON, so it is sent as
//
//	picture = length of the JSON (4) | JSON | dots
//	dot     = x (float32) | z (float32) | index (4) | generation (4) | kind (2) | mark (2)
//
// in little-endian bytes. A kind is an index into Kinds.
type picture struct {
	Tick history.Tick `json:"tick"`
	// Level is the place of the one that is being played.
	Level   int      `json:"level"`
	Players []player `json:"players"`
	// PlayerCount and Entities count all, where the lists are bounded. Placeless entities have no position.
	PlayerCount int        `json:"seated"`
	Entities    int        `json:"entities"`
	Placeless   int        `json:"placeless"`
	Kinds       []kind     `json:"kinds"`
	Solids      []solid    `json:"solids"`
	Attached    []attached `json:"attached"`
	// Predicted counts the dots with that mark.
	Predicted int     `json:"predicted"`
	Entity    *detail `json:"entity"`

	// Only a running session has these.
	Relevance *relevanceArea `json:"view"`
	Timing    *timing        `json:"timing"`
	Traffic   *traffic       `json:"traffic"`
	// Ended is why the session is over. Its picture is then empty.
	Ended string `json:"ended"`
	// Condition is a recording's condition.
	Condition *condition `json:"tape"`

	dots []byte
}

// A mark is what an entity is to the chosen player.
type mark uint16

const (
	unsent mark = iota
	sentFar
	sentNear
	predicted
	maybePredicted
)

// A kind is the entities that have the same components, but for the input, which comes and goes with a driver.
type kind struct {
	// Components indexes the overview's.
	Components []int `json:"components"`
	Count      int   `json:"count"`
	// First and Generation name one of them, which is the only way to reach one that is not on the map.
	First      uint32 `json:"first"`
	Generation uint32 `json:"generation"`
	Placed     bool   `json:"placed"`
}

type solid struct {
	// Dot counts from the first dot.
	Dot   int     `json:"dot"`
	HalfX float32 `json:"half_x"`
	HalfZ float32 `json:"half_z"`
}

type attached struct {
	Dot    int        `json:"dot"`
	Parent [2]float32 `json:"parent"`
}

type player struct {
	ID      wire.PlayerID `json:"id"`
	Name    string        `json:"name"`
	Account string        `json:"account"`
	Body    *body         `json:"body"`
	Link    *link         `json:"link"`
}

// A body is where a player looks from. Forward is zero if it has no direction.
type body struct {
	Index      uint32     `json:"index"`
	Generation uint32     `json:"generation"`
	At         [2]float32 `json:"at"`
	Forward    [2]float32 `json:"forward"`
}

type link struct {
	Connected      bool    `json:"connected"`
	RTTMS          float64 `json:"rtt_ms"`
	Loss           float32 `json:"loss"`
	BytesPerSecond int     `json:"bytes_per_second"`
}

// A relevanceArea is the chosen player's relevance. Eye is nil for one who has no place, and so is sent everything.
type relevanceArea struct {
	Eye         *body   `json:"eye"`
	Radius      float32 `json:"radius"`
	Far         float32 `json:"far"`
	FieldOfView float32 `json:"field_of_view"`
	Relevant    int     `json:"relevant"`
}

func newRelevanceArea(s *sight, rules game.Distances) *relevanceArea {
	return &relevanceArea{
		Eye: newBody(0, s.eye), Relevant: s.relevant.Len(),
		Radius: finite(rules.Radius), Far: finite(rules.Far), FieldOfView: finite(rules.FieldOfView),
	}
}

func newBody(e ecs.Entity, eye relevance.Eye) *body {
	if !eye.Placed {
		return nil
	}
	return &body{e.Index(), e.Generation(), fromAbove(eye.Position), fromAbove(eye.Forward)}
}

func fromAbove(v geom.Vec3) [2]float32 { return [2]float32{finite(v.X), finite(v.Z)} }

// horizon stands for anything farther, an endless floor included, since JSON has no infinity.
const horizon = 1e9

func finite(v float32) float32 {
	if math.IsNaN(float64(v)) {
		return 0
	}
	return min(max(v, -horizon), horizon)
}

// clip shortens text to that many characters.
func clip(text string, most int) string {
	for at := range text {
		if most--; most < 0 {
			return text[:at] + "…"
		}
	}
	return text
}

func (p *picture) addPlayers(w *world, viewpoints []stream.Viewpoint, links []stream.Link, who *roster) {
	byPlayer := map[wire.PlayerID]*link{}
	for _, l := range links {
		byPlayer[l.Player] = &link{l.Connected, millis(l.RTT), finite(l.Loss), l.BytesPerSecond}
	}
	p.PlayerCount, p.Players = len(viewpoints), []player{}
	for _, viewpoint := range viewpoints[:min(len(viewpoints), maxPlayers)] {
		stay := who.find(viewpoint.Player)
		row := player{ID: stay.ID, Name: stay.Name, Account: stay.Account, Link: byPlayer[stay.ID]}
		if e := w.find(viewpoint.Entity); e != nil {
			row.Body = newBody(viewpoint.Entity, relevance.EyeOf(e.layout, e.layout.Pose(e.words)))
		}
		p.Players = append(p.Players, row)
	}
}

const dotBytes = 20

// addEntities marks them by a sight, if there is one, and spells out the chosen one.
func (p *picture) addEntities(w *world, seen *sight, chosen ecs.Entity) {
	p.Kinds, p.Solids, p.Attached = []kind{}, []solid{}, []attached{}
	p.dots = make([]byte, 0, dotBytes*min(len(w.entities), maxDots))
	kinds := map[schema.Mask]int{}
	var input schema.Mask
	if i := slices.IndexFunc(w.schema.Components, func(t *schema.Type) bool { return t.Name == sharedInput }); i >= 0 {
		input = 1 << i
	}
	for i := range w.entities {
		e, index := &w.entities[i], uint32(i)
		if e.layout == nil {
			continue
		}
		components := e.layout.Mask &^ input
		k, known := kinds[components]
		if !known {
			k, kinds[components], p.Kinds = len(p.Kinds), len(p.Kinds), append(p.Kinds, newKind(e, index, components))
		}
		p.Entities++
		if p.Kinds[k].Count++; !p.Kinds[k].Placed {
			p.Placeless++
		} else if len(p.dots) < maxDots*dotBytes {
			p.addDot(w, index, k, seen.mark(w, index))
		}
	}
	p.Entity = w.detail(chosen)
}

func newKind(e *entity, index uint32, components schema.Mask) kind {
	k := kind{Components: []int{}, First: index, Generation: e.generation, Placed: e.placed()}
	for _, part := range e.layout.Parts {
		if components.Has(part.Component) {
			k.Components = append(k.Components, part.Component)
		}
	}
	return k
}

func (s *sight) mark(w *world, index uint32) mark {
	if s == nil || !s.relevant.Has(index) {
		return unsent
	}
	if m, ok := s.predictor.mark(w, index); ok {
		return m
	}
	if s.near.Has(index) {
		return sentNear
	}
	return sentFar
}

func (p *picture) addDot(w *world, index uint32, kind int, m mark) {
	e, dot := &w.entities[index], len(p.dots)/dotBytes
	if half, ok := e.solidHalf(); ok && len(p.Solids) < maxSolids {
		p.Solids = append(p.Solids, solid{dot, finite(half.X), finite(half.Z)})
	}
	if parent := w.find(e.parent()); parent.placed() && len(p.Attached) < maxAttached {
		p.Attached = append(p.Attached, attached{dot, fromAbove(parent.position())})
	}
	if m == predicted {
		p.Predicted++
	}
	at := fromAbove(e.position())
	for _, word := range [...]uint32{math.Float32bits(at[0]), math.Float32bits(at[1]), index, e.generation, uint32(kind) | uint32(m)<<16} {
		p.dots = binary.LittleEndian.AppendUint32(p.dots, word)
	}
}

func (p *picture) encode() ([]byte, error) {
	text, err := json.Marshal(p)
	out := make([]byte, 0, 4+len(text)+len(p.dots))
	return append(append(binary.LittleEndian.AppendUint32(out, uint32(len(text))), text...), p.dots...), err
}
