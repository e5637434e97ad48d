// Package v1 is the segments of a version-1 recording, as docs/formats/recording.md describes them. It is frozen: people
// keep these files, so nothing here may change what a segment means. A new coding gets a new package. Versions 2 and 3
// are here too, since they only add to it.
//
//	segment = length of the inputs (4 bytes) | the inputs of each tick | the entities of each tick
//
// The entities are in the snapshot format of the first release, but use little of it. The first tick is a full
// snapshot, each other is a delta against the tick before, and nothing is ever lost, deferred or hidden.
//
// So that the live protocol is free to change, this package has its own number codes, word layout, prediction and
// constants. From elsewhere it takes only raw bits, the fields that a file's header declares, which of an entity's
// components are spilled, and the types that
// it fills in. If those types or their units change, convert to them here.
package v1
