// Package arena is a free-for-all shooter, and the reference for writing a game on retick. It uses the
// public API alone.
//
// Start at [Setup], which declares everything. The player's own step is in fighter.go, and runs on both
// sides. What the server alone decides is in combat.go, pickups.go, doors.go, round.go and chat.go.
//
// It takes three session parameters. "round" is the length of a round, 5m unless given. "rounds" is how many are played before
// the session ends, with no end unless given. "detail" is "distance", or "full" to send far entities at full precision too.
package arena
