// Package game runs a game's declarations. A [Game] is a pure function of its state and each tick's
// [Turn]: it knows no packets and no clock, so a server, a replay and a client's prediction all run
// the very same code. Package netsys is its public face.
package game
