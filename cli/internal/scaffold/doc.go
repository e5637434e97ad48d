// Package scaffold starts a new game. It copies examples/coins out of the engine's source into a module of
// its own, so the game always fits the engine that it is built on.
package scaffold
