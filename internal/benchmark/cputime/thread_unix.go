//go:build unix

package cputime

import (
	"time"

	"golang.org/x/sys/unix"
)

// Thread is the time for which the calling thread has run, in the kernel too.
func Thread() time.Duration {
	var spent unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &spent) // it fails only for an unknown clock
	return time.Duration(spent.Nano())
}
