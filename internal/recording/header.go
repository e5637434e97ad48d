package recording

import (
	"errors"
	"math"
	"path/filepath"
	"slices"
	"time"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/state/shots"
)

// A Header says what was recorded. It is stored as JSON, so a later version can add to it.
type Header struct {
	// FormatVersion stands before the JSON in a file.
	FormatVersion int `json:"-"`

	Session     string    `json:"session"`
	GameVersion string    `json:"game_version"`
	Started     time.Time `json:"started,omitzero"`

	TickRate      int               `json:"tick_rate"`
	SnapshotEvery int               `json:"snapshot_every"`
	MaxPlayers    int               `json:"max_players"`
	Params        map[string]string `json:"params,omitempty"`
	// Start is the tick before the first.
	Start  history.Tick `json:"start_tick"`
	Seed   uint64       `json:"seed,string"`
	Secret uint64       `json:"secret,string"`
	// Previous names the file, in the same folder, that the session was recorded to before this one. Any ticks
	// between the two had no player and no input.
	Previous string `json:"previous,omitempty"`
	// Props is how many a benchmark added to the game.
	Props int `json:"props,omitempty"`
	// Coarse is set if far entities were sent, and so shot at, at a lower precision.
	Coarse bool `json:"coarse,omitempty"`
	// Backend is set if the ticks hold replies to calls and the cause of the end, from version 2.
	Backend bool `json:"backend,omitempty"`

	Schema *schema.Schema `json:"schema"`
	// Hitboxes and the Geometry are what it takes to draw a shot. The first set of hitboxes is number one.
	Hitboxes [][]part `json:"hitboxes"`
	Geometry
	// Levels takes the place of that in a game that changes between several, from version 3.
	Levels []Level `json:"levels,omitempty"`
}

type part struct {
	Name     string         `json:"name"`
	Kind     geom.ShapeKind `json:"kind"`
	Center   [3]float32     `json:"center"`
	Half     [3]float32     `json:"half"`
	Rotation [4]float32     `json:"rotation"`
	Radius   float32        `json:"radius"`
}

// HeaderOf describes a session, by its name, the version of its game and the game itself.
func HeaderOf(name, version string, g *game.Game) Header {
	c, scenery := g.Config(), g.Scenery()
	h := Header{
		FormatVersion: formatFor(g), Session: name, GameVersion: version, TickRate: c.Rate.Hz, SnapshotEvery: c.Rate.Every, MaxPlayers: c.MaxPlayers,
		Params: c.Params, Start: c.Start, Seed: c.Seed, Secret: c.Secret, Schema: g.Schema().Clone(),
		Coarse: g.Rules().Detail.Step != 0, Backend: hasBackend(g),
	}
	for _, set := range scenery.Shapes.Sets[min(1, len(scenery.Shapes.Sets)):] {
		parts := []part{}
		for _, p := range set {
			q := p.Shape.Rotation
			parts = append(parts, part{p.Name, p.Shape.Kind, array(p.Shape.Center), array(p.Shape.Half), [4]float32{q.X, q.Y, q.Z, q.W}, p.Shape.Radius})
		}
		h.Hitboxes = append(h.Hitboxes, parts)
	}
	for _, level := range scenery.Levels {
		h.Levels = append(h.Levels, Level{level.Name, geometryOf(level.Cover)})
	}
	if h.Levels == nil {
		h.Geometry = geometryOf(scenery.Cover)
	}
	return h
}

// formatFor is the oldest version that holds all of a game's session, so that older programs read as much as they can.
func formatFor(g *game.Game) int {
	s := g.Schema()
	if s.Bulky || slices.ContainsFunc(slices.Concat(s.Events, s.Commands, s.Messages), (*schema.Type).IsBulk) || len(g.Scenery().Levels) > 0 {
		return 3
	}
	predictedTargets := g.Rules().Rollback.On && len(g.Rules().Weapons) > 0
	if predictedTargets || hasBackend(g) || g.Scenery().Cover.Mesh != nil {
		return 2
	}
	return 1
}

func hasBackend(g *game.Game) bool { return len(g.Rules().Calls) > 0 || g.Rules().HasEndHooks() }

// array keeps an endless floor within what JSON can say.
func array(v geom.Vec3) [3]float32 {
	finite := func(x float32) float32 { return min(max(x, -math.MaxFloat32), math.MaxFloat32) }
	return [3]float32{finite(v.X), finite(v.Y), finite(v.Z)}
}

func vector(v []float32) geom.Vec3 { return geom.Vec3{X: v[0], Y: v[1], Z: v[2]} }

// Rate is the session's.
func (h *Header) Rate() history.Rate { return history.Rate{Hz: h.TickRate, Every: h.SnapshotEvery} }

// Config sets a game up as the session's was.
func (h *Header) Config() game.Config {
	return game.Config{
		Terms: wire.Terms{Rate: h.Rate(), MaxPlayers: h.MaxPlayers, Seed: h.Seed, Params: h.Params},
		Name:  h.Session, Secret: h.Secret, Start: h.Start, FullDetail: !h.Coarse,
	}
}

// Scenery is what explains the recording's shots. It unpacks any mesh, so keep the result.
func (h *Header) Scenery() shots.Scenery {
	scenery := shots.Scenery{Shapes: &rewind.Shapes{}}
	for _, set := range h.Hitboxes {
		var parts []rewind.Part
		for _, p := range set {
			rotation := geom.Quat{X: p.Rotation[0], Y: p.Rotation[1], Z: p.Rotation[2], W: p.Rotation[3]}
			parts = append(parts, rewind.Part{Name: p.Name, Shape: geom.Shape{
				Kind: p.Kind, Center: vector(p.Center[:]), Half: vector(p.Half[:]), Rotation: rotation, Radius: p.Radius,
			}})
		}
		scenery.Shapes.Add(parts)
	}
	for _, level := range h.Levels {
		scenery.Levels = append(scenery.Levels, shots.Level{Name: level.Name, Cover: level.cover()})
	}
	if len(h.Levels) > 0 {
		return scenery.In(0)
	}
	scenery.Cover = h.cover()
	return scenery
}

// maxParts is far beyond any game's set of hitboxes, and bounds the work of explaining a shot.
const maxParts = 1024

// check refuses a header that no session had, and makes its schema ready.
func (h *Header) check() error {
	switch {
	case h.Schema == nil:
		return errors.New("it has no schema")
	case !h.Rate().Valid() || h.MaxPlayers < 1 || h.MaxPlayers > wire.MaxPlayers || h.Start < 0 || h.Start > maxTick:
		return errors.New("its rate, its number of players or its first tick is out of range")
	case h.Previous != "" && (!filepath.IsLocal(h.Previous) || filepath.Base(h.Previous) != h.Previous):
		return errors.New("the file before it is in another folder")
	case h.Props < 0 || h.Props > schema.MaxEntities || len(h.Hitboxes) > math.MaxUint8:
		return errors.New("it has too many props or hitboxes")
	case len(h.Levels) > wire.MaxLevels || h.packedTriangles() > maxMeshTriangles && len(h.Levels) > 0:
		return errors.New("it has too many levels, or too many triangles in them")
	}
	for _, set := range h.Hitboxes {
		if len(set) > maxParts {
			return errors.New("a set of hitboxes has too many parts")
		}
	}
	if err := h.Schema.Seal(); err != nil {
		return err
	}
	words := 0
	for _, t := range h.Schema.Inputs {
		words += len(t.Words)
	}
	if words > schema.MaxInputWords {
		return errors.New("its inputs are too large")
	}
	return nil
}
