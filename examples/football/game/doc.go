// Package game is football with cars. It shows shared prediction of rigid bodies: each client runs all the cars and the
// ball ahead of the server, so a player hits the ball where it is drawn. It uses the public API alone.
//
// The level is a glTF file (pitch.go). Driving is a step (car.go), and package physics does the rest of the moving (game.go).
// Goals, kickoffs and the clock are the server's alone (match.go), and so are the teams (player.go).
package game
