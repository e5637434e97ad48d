package load

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// UseHugePages asks for huge pages under the next bytes by which the heap grows. A thousand clients that take
// turns each find nothing of theirs in the caches, and in a virtual machine much of a miss is the walk through
// the page tables. It is for the bots alone: the server is measured as it would be run.
func UseHugePages(bytes int) {
	// The block is never touched, so it takes no memory. The advice stays with its addresses, which the heap reuses.
	_ = unix.Madvise(make([]byte, bytes), unix.MADV_HUGEPAGE) // a refusal costs only speed
	runtime.GC()
}
