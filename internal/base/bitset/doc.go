// Package bitset holds sets of entity indexes, one bit each. Replication asks "which entities are
// relevant, changed and not yet acknowledged?" for every client in every tick, and with sets it
// answers for 64 entities at a time, so that idle ones cost next to nothing.
package bitset
