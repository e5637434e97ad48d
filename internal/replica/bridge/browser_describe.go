package bridge

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/replica/flat"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/state/schema"
)

// An object is what js.ValueOf makes a JavaScript object of.
type object = map[string]any

// Describe is all that stays the same during a session.
func (b *browser) Describe() object {
	g := b.core.Game()
	catalog, terms, scenery := b.Catalog(), g.Terms(), g.Scenery()
	params := object{}
	for key, value := range terms.Params {
		params[key] = value
	}
	declared := object{}
	for _, role := range flat.Roles() {
		declared[string(role)+"s"] = each(catalog.Of(role), describeFields)
	}
	return object{
		"schema": declared, "types": each(catalog.Types, describeType), "bindings": fmt.Sprintf("%016x", catalog.Hash()),
		"params": params, "maxPlayers": terms.MaxPlayers, "spectating": b.core.Spectating(),
		"tickRate": terms.Rate.Hz, "snapshotEvery": terms.Rate.Every,
		"maxEntities":  schema.MaxEntities,
		"unreplicated": each(g.Unreplicated(), func(t reflect.Type) any { return t.Name() }),
		"hitboxes":     each(scenery.Shapes.Sets, func(set []rewind.Part) any { return each(set, describePart) }),
	}
}

// DescribeLevel is of the one that is shown.
func (b *browser) DescribeLevel() object {
	cover := b.core.Game().Cover()
	var boxes []any
	for box := range cover.Boxes.All() {
		boxes = append(boxes, describeBox(box))
	}
	var bounds any
	if box, ok := cover.Bounds(); ok {
		bounds = describeBox(box)
	}
	return object{"level": boxes, "levelBounds": bounds, "hasMesh": cover.Mesh.Len() > 0}
}

func each[T any](items []T, describe func(T) any) []any {
	list := make([]any, len(items))
	for i, item := range items {
		list[i] = describe(item)
	}
	return list
}

// describeFields gives an item of game.schema.
func describeFields(t *flat.Type) any {
	return object{"name": t.Schema.Name, "fields": each(slices.Concat(t.Schema.Fields, t.Schema.Bulk), describeField)}
}

func describeField(f schema.Field) any {
	return object{"name": f.Name, "kind": string(f.Kind), "max": f.Max}
}

func describeType(t *flat.Type) any {
	return object{"name": t.Schema.Name, "role": string(t.Role), "layout": describeLayout(t.Layout)}
}

// describeLayout gives a Layout of values.js.
func describeLayout(l *flat.Layout) object {
	described := object{
		"kind": string(l.Kind), "size": l.Size, "min": l.Min, "max": l.Max, "length": l.Len, "first": l.First, "bulk": l.Bulk,
		"members": each(l.Members, func(m flat.Member) any {
			return object{"name": m.Name, "offset": m.Offset, "layout": describeLayout(m.Layout)}
		}),
	}
	if l.Item != nil {
		described["item"] = describeLayout(l.Item)
	}
	return described
}

func vector(v geom.Vec3) object { return object{"X": v.X, "Y": v.Y, "Z": v.Z} }

func describeBox(b geom.Box) object { return object{"Min": vector(b.Min), "Max": vector(b.Max)} }

// describePart gives the form that a part has in the report of a shot, so that one function draws both.
func describePart(part rewind.Part) any {
	s, q := part.Shape, part.Shape.Rotation
	if q == (geom.Quat{}) {
		q.W = 1
	}
	return object{
		"name":   part.Name,
		"shape":  map[geom.ShapeKind]string{geom.SphereShape: "sphere", geom.CapsuleShape: "capsule", geom.BoxShape: "box"}[s.Kind],
		"center": []any{s.Center.X, s.Center.Y, s.Center.Z}, "half": []any{s.Half.X, s.Half.Y, s.Half.Z},
		"radius": s.Radius, "rotation": []any{q.X, q.Y, q.Z, q.W},
	}
}

// DescribeStats is game.stats().
func (b *browser) DescribeStats() object {
	stats := object{}
	for _, stat := range b.Stats() {
		stats[stat.Name] = stat.Value
	}
	return stats
}

// DescribeRay gives nil for a ray that meets nothing.
func (b *browser) DescribeRay(from, move geom.Vec3) any {
	hit, met := b.Ray(from, move)
	if !met {
		return nil
	}
	id := float64(hit.Entity.Generation())*schema.MaxEntities + float64(hit.Entity.Index()) // as entityAt in values.js has it
	return object{"entity": id, "part": hit.Part, "point": vector(hit.Point), "normal": vector(hit.Normal), "distance": hit.Distance}
}
