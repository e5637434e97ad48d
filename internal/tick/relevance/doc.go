// Package relevance is the relevance system. It decides which entities each player is sent: those within a radius,
// those farther off in its field of view, those that its predicted entity could touch, and its own and its team's
// wherever they are. A large entity goes by its [Extent], and any other by its centre. A [Scene] and its [Viewer]s do
// the geometry, for players and spectators alike, and the [System] applies them to a game.
package relevance
