// Package game is football with cars. It shows shared prediction: each client runs all the cars and the ball ahead of
// the server, so a player hits the ball where it is drawn. It uses the public API alone.
//
// Driving is a step (car.go). Rolling and contacts are predicted systems (contacts.go). Goals, kickoffs and the clock are
// the server's alone (match.go), and so are the teams (player.go).
package game
