// Package relevance decides which entities each player is sent: those within a radius, and those
// farther off in its field of view.
package relevance
