package bridge

import (
	"encoding/binary"
	"math"
	"reflect"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/state/schema"
)

// An object is what js.ValueOf makes a JavaScript object of.
type object = map[string]any

// Describe is all that stays the same during a session.
func (c *Client) Describe() object {
	g := c.core.Game()
	types, terms, scenery := c.types(), g.Terms(), g.Scenery()
	params := object{}
	for key, value := range terms.Params {
		params[key] = value
	}
	var boxes []any
	for box := range scenery.Cover.Boxes.All() {
		boxes = append(boxes, describeBox(box))
	}
	var bounds any
	if box, ok := scenery.Cover.Bounds(); ok {
		bounds = describeBox(box)
	}
	return object{
		"schema": object{
			"components": each(types.components, describeType), "inputs": each(types.inputs, describeType),
			"events": each(types.events, describeType), "cues": each(types.cues, describeType), "commands": each(types.commands, describeType),
		},
		"level": boxes, "levelBounds": bounds, "hasMesh": scenery.Cover.Mesh.Len() > 0,
		"params": params, "maxPlayers": terms.MaxPlayers, "spectating": c.core.Spectating(),
		"tickRate": terms.Rate.Hz, "snapshotEvery": terms.Rate.Every,
		"maxEntities":  schema.MaxEntities,
		"unreplicated": each(g.Unreplicated(), func(t reflect.Type) any { return t.Name() }),
		"hitboxes":     each(scenery.Shapes.Sets, func(set []rewind.Part) any { return each(set, describePart) }),
	}
}

// Triangles is the bytes of a Float32Array, with nine numbers for each of the level's triangles.
func (c *Client) Triangles() []byte {
	mesh := c.core.Game().Scenery().Cover.Mesh
	out := make([]byte, 0, 9*4*mesh.Len())
	for t := range mesh.All() {
		for _, v := range t {
			for _, x := range [...]float32{v.X, v.Y, v.Z} {
				out = binary.LittleEndian.AppendUint32(out, math.Float32bits(x))
			}
		}
	}
	return out
}

func each[T any](items []T, describe func(T) any) []any {
	list := make([]any, len(items))
	for i, item := range items {
		list[i] = describe(item)
	}
	return list
}

func describeType(t *schema.Type) any {
	return object{"name": t.Name, "fields": each(t.Fields, func(f schema.Field) any {
		return object{"name": f.Name, "kind": string(f.Kind), "max": f.Max}
	})}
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

// Stats is client.Stats, with times in milliseconds.
func (c *Client) Stats() object {
	s := c.core.Stats()
	return object{
		"rtt": millis(s.RTT), "jitter": millis(s.Jitter), "lossDown": s.LossDown, "lossUp": s.LossUp,
		"bytesDown": s.BytesDown, "bytesUp": s.BytesUp, "packetsDown": s.PacketsDown, "packetsUp": s.PacketsUp,
		"snapshots": s.Snapshots, "fullSnapshots": s.FullSnapshots,
		"checksumMismatches": s.ChecksumMismatches, "droppedPackets": s.DroppedPackets,
		"reconnects": s.Reconnects, "resyncs": s.Resyncs,
		"corrections": s.Corrections, "unexplainedCorrections": s.UnexplainedCorrections,
		"viewDelay": millis(s.ViewDelay), "bufferDepth": s.BufferDepth, "bufferSpan": millis(s.BufferSpan),
		"inputSlack": millis(s.InputSlack), "pendingInputs": s.PendingInputs,
		"predictedEntities": s.PredictedEntities, "rollbacks": s.Rollbacks, "inputDelay": millis(s.InputDelay),
	}
}

// Ray is the first thing in this frame on a path, or nil.
func (c *Client) Ray(from, move geom.Vec3) any {
	hit, met := c.core.Game().Space().CastLive(rewind.Path{From: from, Move: move}, c.core.Controlled())
	if !met {
		return nil
	}
	return object{"entity": id(hit.Entity), "part": hit.Part, "point": vector(hit.Point), "normal": vector(hit.Normal), "distance": hit.Distance}
}
