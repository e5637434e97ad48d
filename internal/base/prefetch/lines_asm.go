//go:build (amd64 || arm64) && !purego

package prefetch

func passing(start, size uintptr)

func lasting(start, size uintptr)
