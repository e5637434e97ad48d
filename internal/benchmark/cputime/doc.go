// Package cputime reads the clock that benchmarks time code with. A caller stays on one thread between two readings;
// see runtime.LockOSThread.
package cputime
