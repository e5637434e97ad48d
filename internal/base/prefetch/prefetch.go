package prefetch

import (
	"iter"
	"unsafe"
)

// Of asks for the value at p, which may be nil.
func Of[T any](p *T) { lines(uintptr(unsafe.Pointer(p)), unsafe.Sizeof(*p)) }

// Slice asks for the elements of s.
func Slice[T any](s []T) {
	lines(uintptr(unsafe.Pointer(unsafe.SliceData(s))), uintptr(len(s))*unsafe.Sizeof(s[0]))
}

// Tail asks for the last element of s, and the room for n more that is about to be appended to.
func Tail[T any](s []T, n int) { Slice(s[max(len(s)-1, 0):min(len(s)+n, cap(s))]) }

// MostWords is how much of a bit set is worth asking for some turns ahead. Any more would be gone again before its turn.
const MostWords = 128

// stride is how many items of a loop it takes for memory to arrive, when each is little work.
const stride = 4

// Ahead yields the items in order. It asks for each some turns before, and then gives it to each stage in turn
// as what was asked for arrives, so that a stage can follow one more pointer than the last. A nil item
// skips the stages.
func Ahead[T any](items []*T, stages ...func(*T)) iter.Seq2[int, *T] {
	return func(yield func(int, *T) bool) {
		lead := stride * (len(stages) + 1)
		for i := -lead; i < len(items); i++ {
			next := i + lead
			if next < len(items) {
				Of(items[next])
			}
			for _, stage := range stages {
				if next -= stride; next >= 0 && next < len(items) && items[next] != nil {
					stage(items[next])
				}
			}
			if i >= 0 && !yield(i, items[i]) {
				return
			}
		}
	}
}
