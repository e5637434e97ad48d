//go:build !(amd64 || arm64) || purego

package prefetch

func passing(_, _ uintptr) {}

func lasting(_, _ uintptr) {}
