package gltf

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

type sceneJSON struct {
	Nodes []whole `json:"nodes"`
}

type nodeJSON struct {
	Name        string   `json:"name"`
	Children    []whole  `json:"children"`
	Matrix      []number `json:"matrix"`
	Translation []number `json:"translation"`
	Rotation    []number `json:"rotation"`
	Scale       []number `json:"scale"`
	Mesh        *whole   `json:"mesh"`
	Skin        *whole   `json:"skin"`
	Weights     []number `json:"weights"`
	Extensions  struct {
		Instancing struct {
			Attributes instancingJSON `json:"attributes"`
		} `json:"EXT_mesh_gpu_instancing"`
	} `json:"extensions"`
}

func (n *nodeJSON) local() (affine, error) {
	var (
		matrix      [16]float64
		translation vector
		rotation    = [4]float64{3: 1}
		scale       = vector{1, 1, 1}
	)
	if err := cmp.Or(
		fill(matrix[:], n.Matrix, "matrix"), fill(translation[:], n.Translation, "translation"),
		fill(rotation[:], n.Rotation, "rotation"), fill(scale[:], n.Scale, "scale"),
	); err != nil {
		return affine{}, err
	}
	if n.Matrix != nil {
		return fromMatrix(matrix[:])
	}
	return fromTRS(translation, rotation, scale)
}

// fill leaves the default alone if the property is missing.
func fill(to []float64, from []number, property string) error {
	if from != nil && len(from) != len(to) {
		return fmt.Errorf("the %s has %d numbers, where %d are needed", property, len(from), len(to))
	}
	for i, x := range from {
		to[i] = float64(x)
	}
	return nil
}

type node struct {
	*nodeJSON
	index  whole
	parent *node
	world  affine
	placed bool // world is known
}

func (n *node) String() string {
	if n.Name == "" {
		return fmt.Sprintf("nodes[%d]", n.index)
	}
	return fmt.Sprintf("nodes[%d] (%.60q)", n.index, n.Name)
}

// A tree is all nodes of a file, by index.
type tree []node

func newTree(doc *document) (tree, error) {
	if len(doc.nodes.raw) > maxNodes {
		return nil, fmt.Errorf("nodes: there are %d, which passes the limit of %d; %s", len(doc.nodes.raw), maxNodes, simplify)
	}
	t := make(tree, len(doc.nodes.raw))
	for i := range whole(len(t)) {
		source, err := doc.nodes.get(i)
		if err != nil {
			return nil, err
		}
		t[i] = node{nodeJSON: source, index: i}
	}
	for i := range t {
		for _, child := range t[i].Children {
			if err := doc.nodes.check(child); err != nil {
				return nil, fmt.Errorf("nodes[%d].children: %w", i, err)
			}
			if first := t[child].parent; first != nil {
				return nil, fmt.Errorf("nodes[%d].children: %s is already a child of %s, and cannot have two parents", i, &t[child], first)
			}
			t[child].parent = &t[i]
		}
	}
	return t, t.place()
}

// place finds every node's transform to the world.
func (t tree) place() error {
	var roots []whole
	for _, n := range t {
		if n.parent == nil {
			roots = append(roots, n.index)
		}
	}
	for _, n := range t.walk(roots, nil) {
		local, err := n.local()
		if err != nil {
			return fmt.Errorf("%s: %w", n, err)
		}
		if n.world, n.placed = local, true; n.parent != nil {
			n.world = n.parent.world.times(local)
		}
	}
	// What no root reaches is in a cycle or below one, and enough steps upward end in that cycle.
	if i := slices.IndexFunc(t, func(n node) bool { return !n.placed }); i >= 0 {
		n := &t[i]
		for range t {
			n = n.parent
		}
		return fmt.Errorf("%s: it is its own ancestor, and nodes cannot form a cycle", n)
	}
	return nil
}

// walk lists nodes depth first. It does not recurse, since a tree can be as deep as it is large.
func (t tree) walk(roots []whole, skip func(name string) bool) (order []*node) {
	stack := slices.Clone(roots)
	slices.Reverse(stack)
	for len(stack) > 0 {
		n := &t[stack[len(stack)-1]]
		stack = stack[:len(stack)-1]
		if skip != nil && n.Name != "" && skip(n.Name) {
			continue
		}
		order = append(order, n)
		for _, child := range slices.Backward(n.Children) {
			stack = append(stack, child)
		}
	}
	return order
}

// inDefaultScene lists the nodes of the scene that the file names, or else of its first.
func (t tree) inDefaultScene(doc *document, skip func(name string) bool) ([]*node, error) {
	if len(doc.scenes.raw) == 0 {
		return nil, errors.New("it has no scenes, so nothing says where its parts are; export a whole scene")
	}
	index := *cmp.Or(doc.scene, new(whole))
	scene, err := doc.scenes.get(index)
	if err != nil {
		return nil, fmt.Errorf("scene: %w", err)
	}
	listed := make([]bool, len(t))
	for _, root := range scene.Nodes {
		switch err := doc.nodes.check(root); {
		case err != nil:
			return nil, fmt.Errorf("scenes[%d].nodes: %w", index, err)
		case t[root].parent != nil:
			return nil, fmt.Errorf("scenes[%d].nodes: %s is a child of %s, and a scene lists only roots", index, &t[root], t[root].parent)
		case listed[root]:
			return nil, fmt.Errorf("scenes[%d].nodes: %s is listed twice", index, &t[root])
		}
		listed[root] = true
	}
	return t.walk(scene.Nodes, skip), nil
}
