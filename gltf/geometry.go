package gltf

import (
	"encoding/json"
	"fmt"

	"github.com/retick/retick/geom"
)

type meshJSON struct {
	Primitives []json.RawMessage `json:"primitives"`
	Weights    []number          `json:"weights"`
}

type skinJSON struct {
	Joints              []whole `json:"joints"`
	InverseBindMatrices *whole  `json:"inverseBindMatrices"`
}

type mesh struct {
	primitives []*primitive
	weights    []number
	triangles  int64
}

// A placement is a mesh as one node shows it.
type placement struct {
	node      *node
	mesh      *mesh
	instances instances
	skinned   *affine // takes the place of the node's transform, for primitives with joints
}

func (p *placement) weights() []number {
	if p.node.Weights != nil {
		return p.node.Weights
	}
	return p.mesh.weights
}

// geometry collects the meshes that nodes show, and then turns them into triangles in the world.
type geometry struct {
	doc        *document
	nodes      tree
	accessors  *accessors
	spent      *budget
	meshes     map[whole]*mesh
	placements []placement
}

func newGeometry(doc *document, nodes tree, accessors *accessors, spent *budget) *geometry {
	return &geometry{doc: doc, nodes: nodes, accessors: accessors, spent: spent, meshes: map[whole]*mesh{}}
}

func (g *geometry) add(n *node) error {
	if err := g.place(n); err != nil {
		return fmt.Errorf("%s: %w", n, err)
	}
	return nil
}

func (g *geometry) place(n *node) (err error) {
	p := placement{node: n}
	if p.mesh, err = g.mesh(*n.Mesh); err != nil || p.mesh.triangles == 0 {
		return err
	}
	if p.instances, err = newInstances(n.Extensions.Instancing.Attributes, g.doc, g.accessors); err != nil {
		return err
	}
	// The min keeps the product from overflowing.
	if err := g.spent.addTriangles(min(p.mesh.triangles, maxTriangles+1) * int64(p.instances.count)); err != nil {
		return err
	}
	if n.Skin != nil {
		if p.skinned, err = g.bindPose(*n.Skin); err != nil {
			return err
		}
	}
	g.placements = append(g.placements, p)
	return nil
}

func (g *geometry) mesh(index whole) (*mesh, error) {
	if m := g.meshes[index]; m != nil {
		return m, nil
	}
	source, err := g.doc.meshes.get(index)
	if err != nil {
		return nil, err
	}
	if err := g.spent.addPrimitives(int64(len(source.Primitives))); err != nil {
		return nil, fmt.Errorf("meshes[%d]: %w", index, err)
	}
	m, parts := &mesh{weights: source.Weights}, newTable[primitiveJSON](g.doc.meshes.place(index)+".primitives", source.Primitives)
	for i := range whole(len(parts.raw)) {
		part, err := parts.get(i)
		if err != nil {
			return nil, err
		}
		p, err := newPrimitive(parts.place(i), part, g.accessors)
		if err != nil {
			return nil, err
		}
		if p != nil {
			m.primitives, m.triangles = append(m.primitives, p), m.triangles+int64(p.triangles)
		}
	}
	g.meshes[index] = m
	return m, nil
}

// bindPose returns the transform that a skin's first joint gives to its vertices. In the pose in which the mesh was
// bound, every joint gives the same one.
func (g *geometry) bindPose(index whole) (*affine, error) {
	skin, err := g.doc.skins.get(index)
	if err != nil {
		return nil, err
	}
	if len(skin.Joints) == 0 {
		return nil, fmt.Errorf("skins[%d] has no joints", index)
	}
	if err := g.doc.nodes.check(skin.Joints[0]); err != nil {
		return nil, fmt.Errorf("skins[%d].joints: %w", index, err)
	}
	joint := &g.nodes[skin.Joints[0]].world
	if skin.InverseBindMatrices == nil {
		return joint, nil
	}
	var inverse affine
	matrices, err := g.accessors.get(*skin.InverseBindMatrices, "MAT4")
	if err == nil {
		var first [16]float64
		matrices.read(0, first[:])
		inverse, err = fromMatrix(first[:])
	}
	if err != nil {
		return nil, fmt.Errorf("skins[%d].inverseBindMatrices: %w", index, err)
	}
	return new(joint.times(inverse)), nil
}

func (g *geometry) triangles() (list []geom.Triangle, err error) {
	list = make([]geom.Triangle, 0, g.spent.triangles)
	for i := range g.placements {
		p := &g.placements[i]
		for _, part := range p.mesh.primitives {
			if list, err = g.appendInstances(list, p, part); err != nil {
				return nil, fmt.Errorf("%s: %w", p.node, err)
			}
		}
	}
	return list, nil
}

func (g *geometry) appendInstances(list []geom.Triangle, p *placement, part *primitive) ([]geom.Triangle, error) {
	morphs, err := part.morphs(p.weights(), g.accessors)
	if err != nil {
		return nil, err
	}
	if err := g.spent.addReads(int64(len(part.Targets)) + int64(len(morphs))*int64(3*part.triangles*p.instances.count)); err != nil {
		return nil, fmt.Errorf("%s.targets: %w", part.place, err)
	}
	world := &p.node.world
	if p.skinned != nil && part.Attributes.Joints != nil {
		world = p.skinned
	}
	for i := range p.instances.count {
		instance, err := p.instances.transform(i)
		if err != nil {
			return nil, fmt.Errorf("EXT_mesh_gpu_instancing: instance %d: %w", i, err)
		}
		if list, err = part.appendTriangles(list, morphs, world.times(instance)); err != nil {
			return nil, err
		}
	}
	return list, nil
}
