//go:build !amd64 || purego

package relevance

func sweepCost() int { return portableCost }

func sweep(g *gaze, blocks []block, was, in, near []uint64) { sweepPortably(g, blocks, was, in, near) }
