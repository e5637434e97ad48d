//go:build unix

package load

import (
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

func usage() (u unix.Rusage) {
	_ = unix.Getrusage(unix.RUSAGE_SELF, &u) // it fails only for bad arguments
	return u
}

// ProcessCPU is the time for which all of this process's threads have run.
func ProcessCPU() time.Duration {
	u := usage()
	return time.Duration(u.Utime.Nano() + u.Stime.Nano())
}

// peakResident is the most bytes that this process has had in memory.
func peakResident() uint64 {
	if runtime.GOOS == "darwin" {
		return uint64(usage().Maxrss)
	}
	return uint64(usage().Maxrss) << 10
}
