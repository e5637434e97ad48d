// Package schema turns a game's Go types into lists of 32-bit words, which is all that the rest of
// the engine knows of them. Reflection reads each type once, at set-up.
//
// A [Type] is one component, input or message. A [Schema] is all the types of a game. A [Layout] is
// the words of an entity with a given set of components. Slices, maps and what is too large for a packet are
// a type's bulk, which becomes a [Blob] of bytes in place of words.
package schema
