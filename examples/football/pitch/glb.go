package main

import (
	"encoding/binary"
	"encoding/json"
	"slices"

	"github.com/retick/retick/geom"
)

type object = map[string]any

// glb makes a binary glTF file with one mesh, and an empty node for each marker.
func glb(triangles []geom.Triangle, markers []marker) []byte {
	nodes, roots := []object{{"name": "pitch", "mesh": 0}}, []int{0}
	for _, m := range markers {
		yaw, _ := m.at.Scale(-1).Angles()
		q := yaw.Yaw()
		roots = append(roots, len(nodes))
		nodes = append(nodes, object{"name": m.name, "translation": array(m.at), "rotation": []float32{q.X, q.Y, q.Z, q.W}})
	}
	const float = 5126
	corners, bounds := must(binary.Append(nil, binary.LittleEndian, triangles)), geom.NewMesh(triangles...).Bounds()
	text := must(json.Marshal(object{
		"asset":  object{"version": "2.0"},
		"scene":  0,
		"scenes": []object{{"nodes": roots}},
		"nodes":  nodes,
		"meshes": []object{{"primitives": []object{{"attributes": object{"POSITION": 0}}}}},
		"accessors": []object{{
			"bufferView": 0, "componentType": float, "type": "VEC3", "count": 3 * len(triangles), "min": array(bounds.Min), "max": array(bounds.Max),
		}},
		"bufferViews": []object{{"buffer": 0, "byteLength": len(corners)}},
		"buffers":     []object{{"byteLength": len(corners)}},
	}))
	for len(text)%4 != 0 {
		text = append(text, ' ')
	}
	chunks := slices.Concat(word(len(text)), []byte("JSON"), text, word(len(corners)), []byte("BIN\x00"), corners)
	return slices.Concat([]byte("glTF"), word(2), word(12+len(chunks)), chunks)
}

func array(v geom.Vec3) []float32 { return []float32{v.X, v.Y, v.Z} }

func word(n int) []byte { return binary.LittleEndian.AppendUint32(nil, uint32(n)) }

func must(data []byte, err error) []byte {
	if err != nil {
		panic(err)
	}
	return data
}
