package gltf

import (
	"cmp"
	"fmt"

	"github.com/retick/retick/geom"
)

type primitiveJSON struct {
	Attributes struct {
		Position *whole `json:"POSITION"`
		Joints   *whole `json:"JOINTS_0"`
	} `json:"attributes"`
	Indices *whole `json:"indices"`
	Mode    *whole `json:"mode"`
	Targets []struct {
		Position *whole `json:"POSITION"`
	} `json:"targets"`
	Extensions struct {
		Draco *struct{} `json:"KHR_draco_mesh_compression"`
	} `json:"extensions"`
}

// The values of mode. Those below these are points and lines.
const (
	listMode = iota + 4
	stripMode
	fanMode
)

// A primitive is a part of a mesh that has at least one triangle.
type primitive struct {
	*primitiveJSON
	place              string
	mode               whole
	positions, indices *accessor // indices may be nil
	triangles          int
}

// newPrimitive returns nil for points, for lines and for a primitive without positions.
func newPrimitive(place string, source *primitiveJSON, accessors *accessors) (_ *primitive, err error) {
	p := &primitive{primitiveJSON: source, place: place, mode: listMode}
	if source.Mode != nil {
		p.mode = *source.Mode
	}
	switch {
	case p.mode > fanMode:
		return nil, fmt.Errorf("%s.mode: glTF 2.0 has no mode %d", place, p.mode)
	case p.mode < listMode || source.Attributes.Position == nil:
		return nil, nil
	}
	if p.positions, err = accessors.get(*source.Attributes.Position, "VEC3"); err != nil {
		return nil, fmt.Errorf("%s.attributes.POSITION: %w", place, err)
	}
	// A file that fails to say that it requires Draco would otherwise be read as zeros.
	if source.Extensions.Draco != nil && p.positions.data == nil {
		return nil, fmt.Errorf("%s: %w", place, errDraco)
	}
	corners, counted := p.positions.count, "attributes.POSITION"
	if source.Indices != nil {
		if err := p.openIndices(accessors); err != nil {
			return nil, fmt.Errorf("%s.indices: %w", place, err)
		}
		corners, counted = p.indices.count, "indices"
	}
	if corners < 3 || p.mode == listMode && corners%3 != 0 {
		return nil, fmt.Errorf("%s.%s: a count of %d does not make whole triangles", place, counted, corners)
	}
	if p.triangles = corners - 2; p.mode == listMode {
		p.triangles = corners / 3
	}
	return p, nil
}

func (p *primitive) openIndices(accessors *accessors) (err error) {
	if p.indices, err = accessors.get(*p.Indices, "SCALAR"); err != nil {
		return err
	}
	if p.indices.largest >= float64(p.positions.count) {
		err = fmt.Errorf("the index %.0f is out of range, as there are %d vertices", p.indices.largest, p.positions.count)
	}
	if err = cmp.Or(p.indices.checkIndices(), err); err != nil {
		return fmt.Errorf("accessors[%d]: %w", *p.Indices, err)
	}
	return nil
}

// vertices returns those of a triangle, anticlockwise as seen from its front.
func (p *primitive) vertices(i int) [3]int {
	corners := [3]int{3 * i, 3*i + 1, 3*i + 2}
	switch p.mode {
	case stripMode:
		corners = [3]int{i, i + 1 + i%2, i + 2 - i%2}
	case fanMode:
		corners = [3]int{i + 1, i + 2, 0}
	}
	if p.indices != nil {
		for k, corner := range corners {
			var index [1]float64
			p.indices.read(corner, index[:])
			corners[k] = int(index[0])
		}
	}
	return corners
}

// A morph moves each vertex by its offset times a weight.
type morph struct {
	offsets *accessor
	weight  float64
}

// morphs returns the morph targets that move anything at these weights.
func (p *primitive) morphs(weights []number, accessors *accessors) (morphs []morph, err error) {
	if len(weights) == 0 || len(p.Targets) == 0 {
		return nil, nil
	}
	if len(weights) != len(p.Targets) {
		return nil, fmt.Errorf("%s.targets: there are %d, but %d weights", p.place, len(p.Targets), len(weights))
	}
	for i, target := range p.Targets {
		if weights[i] == 0 || target.Position == nil {
			continue
		}
		offsets, err := accessors.get(*target.Position, "VEC3")
		if err == nil && offsets.count != p.positions.count {
			err = fmt.Errorf("its count is %d, but there are %d vertices", offsets.count, p.positions.count)
		}
		if err != nil {
			return nil, fmt.Errorf("%s.targets[%d].POSITION: %w", p.place, i, err)
		}
		morphs = append(morphs, morph{offsets, float64(weights[i])})
	}
	return morphs, nil
}

// appendTriangles keeps each triangle anticlockwise from its front, also under a mirror, so tools can tell a floor from a ceiling.
func (p *primitive) appendTriangles(list []geom.Triangle, morphs []morph, toWorld affine) ([]geom.Triangle, error) {
	mirrors := toWorld.mirrors()
	for i := range p.triangles {
		var t geom.Triangle
		for k, vertex := range p.vertices(i) {
			position, ok := p.positions.vector(vertex), false
			for _, m := range morphs {
				position = position.addScaled(m.offsets.vector(vertex), m.weight)
			}
			if t[k], ok = toWorld.point(position).narrow(); !ok {
				return nil, fmt.Errorf("%s: %w", p.place, errTooFar)
			}
		}
		if mirrors {
			t[1], t[2] = t[2], t[1]
		}
		list = append(list, t)
	}
	return list, nil
}
