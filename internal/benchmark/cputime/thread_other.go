//go:build !unix

package cputime

import "time"

// Thread has to be the wall clock here, since Windows counts a thread's time in steps of 16 ms. So time in
// which the thread waits for a core counts too.
func Thread() time.Duration { return time.Duration(time.Now().UnixNano()) }
