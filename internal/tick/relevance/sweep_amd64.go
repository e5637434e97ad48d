//go:build !purego

package relevance

import "golang.org/x/sys/cpu"

// sweepCost is what sweep pays for an index, in the units of gridCost.
func sweepCost() int {
	if cpu.X86.HasAVX2 {
		return 1
	}
	return portableCost
}

func sweep(g *gaze, blocks []block, was, in, near []uint64) {
	if n := len(blocks); n > 0 && cpu.X86.HasAVX2 {
		sweepAVX2(g, &blocks[0], n, &was[:n][0], &in[:n][0], &near[:n][0])
	} else {
		sweepPortably(g, blocks, was, in, near)
	}
}

// sweepAVX2 is sweepPortably for eight points at a time. It rounds at the same steps, so it gives the same bits.
//
//go:noescape
func sweepAVX2(eye *gaze, blocks *block, n int, was, in, near *uint64)
