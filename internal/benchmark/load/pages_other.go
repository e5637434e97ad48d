//go:build !linux

package load

// UseHugePages does nothing but on Linux.
func UseHugePages(int) {}
