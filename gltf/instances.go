package gltf

import (
	"fmt"
	"maps"
	"slices"
)

// instancingJSON is the attributes of EXT_mesh_gpu_instancing.
type instancingJSON map[string]whole

// instances are the copies that a node makes of its mesh. A plain node makes one, and has no accessors.
type instances struct {
	count                        int
	translation, rotation, scale *accessor
}

func newInstances(attributes instancingJSON, doc *document, accessors *accessors) (instances, error) {
	in := instances{count: 1}
	for i, name := range slices.Sorted(maps.Keys(attributes)) {
		// An attribute of the game's own, such as _ID, says nothing but the count.
		source, err := doc.accessors.get(attributes[name])
		switch {
		case err != nil:
		case i > 0 && int(source.Count) != in.count:
			err = fmt.Errorf("its count is %d, but another attribute's is %d", source.Count, in.count)
		case source.Count == 0:
			err = errNoCount
		case name == "TRANSLATION":
			in.translation, err = accessors.get(attributes[name], "VEC3")
		case name == "ROTATION":
			in.rotation, err = accessors.get(attributes[name], "VEC4")
		case name == "SCALE":
			in.scale, err = accessors.get(attributes[name], "VEC3")
		}
		if err != nil {
			return instances{}, fmt.Errorf("EXT_mesh_gpu_instancing: attribute %.40q: %w", name, err)
		}
		in.count = int(source.Count)
	}
	return in, nil
}

// transform returns an instance's, within its node.
func (in *instances) transform(i int) (affine, error) {
	translation, rotation, scale := vector{}, [4]float64{3: 1}, vector{1, 1, 1}
	if in.translation != nil {
		in.translation.read(i, translation[:])
	}
	if in.rotation != nil {
		in.rotation.read(i, rotation[:])
	}
	if in.scale != nil {
		in.scale.read(i, scale[:])
	}
	return fromTRS(translation, rotation, scale)
}
