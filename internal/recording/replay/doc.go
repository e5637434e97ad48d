// Package replay answers questions about a recording: what is in it, what became of its shots, and whether
// the game, given the same inputs, comes out the same.
package replay
