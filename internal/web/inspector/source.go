package inspector

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/state/shots"
	"github.com/retick/retick/internal/store"
)

// A source is a running session or a recording.
type source interface {
	overview(level int) *overview
	picture(context.Context, query) (*picture, error)
	players() *roster
	shots(context.Context, query) (foundShots, error)
	// owners gives up once the context is done.
	owners(context.Context, *shots.Record) shotOwners
}

// A query is what the page has chosen. Zero is no player, no shot and no entity.
type query struct {
	// tick is the end unless it is given. A running session's picture ignores it.
	tick   history.Tick
	player wire.PlayerID
	shot   uint64
	// newer is how many shots after that tick or shot are wanted.
	newer int
	// name is what the players are searched for.
	name   string
	entity ecs.Entity
	// level is the place of the one to describe, in a game that has several.
	level int
}

const tickBits = 48

func parseQuery(values url.Values) (q query, err error) {
	number := func(name string, bits int) uint64 {
		n, bad := strconv.ParseUint(values.Get(name), 10, bits)
		if bad != nil && values.Has(name) {
			err = refusef(http.StatusBadRequest, "%s must be a whole number of up to %d bits", name, bits)
		}
		return n
	}
	q.tick, q.player, q.shot = history.Tick(number("tick", tickBits)), wire.PlayerID(number("player", 32)), number("shot", 64)
	q.newer, q.name = min(int(number("newer", 16)), maxShots), clip(values.Get("name"), maxName)
	if q.level = int(number("level", 16)); !values.Has("tick") {
		q.tick = 1 << tickBits
	}
	q.entity = ecs.Entity(store.MakeEntity(uint32(number("entity", 32)), uint32(number("generation", 32))))
	return q, err
}

// An overview is what does not change from one picture to the next, unless the level does.
type overview struct {
	// Level is the place of the one that is described, and LevelName is empty in a game that has only one.
	Level       int      `json:"level"`
	LevelName   string   `json:"level_name"`
	GameVersion string   `json:"game_version"`
	TickRate    int      `json:"tick_rate"`
	Components  []string `json:"components"`
	// Cover is boxes from above: least x and z, greatest x and z, and the top.
	Cover [][5]float32 `json:"cover"`
	// CoverOmitted counts the boxes beyond the limit.
	CoverOmitted int `json:"cover_omitted"`
	// Triangles counts those of a mesh, which the route "level" draws.
	Triangles int `json:"triangles"`
	// LevelLeftOut says why the level cannot be drawn, if it cannot.
	LevelLeftOut string `json:"level_left_out"`
	// Recording is nil for a running session.
	Recording *span `json:"recording"`

	mesh *geom.Mesh
}

type span struct {
	Session string       `json:"session"`
	Started time.Time    `json:"started,omitzero"`
	First   history.Tick `json:"first"`
	Last    history.Tick `json:"last"`
}

const maxCover = 50_000

func newOverview(s *schema.Schema, rate history.Rate, scenery shots.Scenery, level int) *overview {
	o := &overview{TickRate: rate.Hz, Components: []string{}, Cover: [][5]float32{}}
	if level < len(scenery.Levels) {
		o.Level, o.LevelName, scenery = level, clip(scenery.Levels[level].Name, maxName), scenery.In(level)
	}
	for _, t := range s.Components {
		o.Components = append(o.Components, componentName(t))
	}
	o.mesh, o.Triangles, o.LevelLeftOut = scenery.Cover.Mesh, scenery.Cover.Mesh.Len(), scenery.Cover.LeftOut
	for box := range scenery.Cover.Boxes.All() {
		if len(o.Cover) == maxCover {
			o.CoverOmitted++
			continue
		}
		lo, hi := fromAbove(box.Min), fromAbove(box.Max)
		o.Cover = append(o.Cover, [5]float32{lo[0], lo[1], hi[0], hi[1], finite(box.Max.Y)})
	}
	return o
}

// A refusal is an error with the status that it is answered with.
type refusal struct {
	status int
	error
}

func refusef(status int, format string, args ...any) error {
	return refusal{status, fmt.Errorf(format, args...)}
}

func busy() error {
	return refusef(http.StatusServiceUnavailable, "the inspector is busy with other requests; try again")
}
