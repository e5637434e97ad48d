// Package workload sizes the tests that take long. A plain "go test" leaves them small or out, and CI runs them in full.
package workload

import (
	"os"
	"testing"
)

// Full reports whether they are to run in full.
func Full() bool {
	return !testing.Short() && (os.Getenv("CI") == "true" || os.Getenv("RETICK_FULL_SIZE") != "")
}

// SkipUnlessFull leaves out a test that has no small size.
func SkipUnlessFull(t testing.TB, why string) {
	t.Helper()
	if !Full() {
		t.Skip(why + "; set RETICK_FULL_SIZE=1 or CI=true, without -short, to run it")
	}
}
