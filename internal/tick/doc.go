// Package tick runs a server's ticks. Pipeline.schedule, in tick.go, is the whole order of one, and each netcode
// system in it has a package below this one: input, movement, lagcomp, changes, relevance, record and serialize.
// Packages clock and conn hold what input and serialize share, and stream is a finished tick as others take it.
package tick
