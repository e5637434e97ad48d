package geom

// Depth is the most nodes on a way from the root of the tree to a leaf.
func (m *Mesh) Depth() int { return m.tree.depth(&m.tree.nodes[0]) }

func (t *tree) depth(n *node) int {
	if n.isLeaf() {
		return 1
	}
	left, right := t.children(n)
	return 1 + max(t.depth(left), t.depth(right))
}
