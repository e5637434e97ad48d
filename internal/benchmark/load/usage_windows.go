package load

// This file uses unsafe because x/sys has no GetProcessMemoryInfo. It is safe: memoryCounters has the layout
// of PROCESS_MEMORY_COUNTERS, and the call is told its size.

import (
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// ProcessCPU is the time for which all of this process's threads have run.
func ProcessCPU() time.Duration {
	var created, exited, kernel, user windows.Filetime
	_ = windows.GetProcessTimes(windows.CurrentProcess(), &created, &exited, &kernel, &user) // a process may always ask about itself
	length := func(t windows.Filetime) time.Duration {
		return 100 * (time.Duration(t.HighDateTime)<<32 | time.Duration(t.LowDateTime))
	}
	return length(kernel) + length(user)
}

type memoryCounters struct {
	_              [2]uint32
	peakWorkingSet uintptr
	_              [7]uintptr
}

// peakResident is the most bytes that this process has had in memory.
func peakResident() uint64 {
	var counters memoryCounters
	read := windows.NewLazySystemDLL("kernel32.dll").NewProc("K32GetProcessMemoryInfo")
	_, _, _ = read.Call(uintptr(windows.CurrentProcess()), uintptr(unsafe.Pointer(&counters)), unsafe.Sizeof(counters))
	return uint64(counters.peakWorkingSet)
}
