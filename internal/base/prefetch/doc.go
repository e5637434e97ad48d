// Package prefetch asks the processor for memory ahead of its use. A session's state has left the caches by
// its next tick, and a loop that follows a pointer for each player would wait for memory a hundred times
// longer than it computes. Asked for early, the lines arrive side by side.
//
// Its use of unsafe is safe because an address is only hinted at: nothing is read, and a stale one does no harm.
package prefetch
