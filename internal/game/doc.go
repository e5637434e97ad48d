// Package game is the data of one game: the [Rules] that its Setup declared, and the [State] that its ticks change.
// It knows no packets and no clock, and runs no tick; package tick does that. Package netsys is its public face.
package game
